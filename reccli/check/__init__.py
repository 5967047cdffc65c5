"""`check`, which reports what is wrong with recordings."""
