"""`diff`, `restore` and git's driver. The package `meaning` says what counts as a difference."""
