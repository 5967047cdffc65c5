"""`rerun`, which sends the recorded model calls to another server and stores its answers."""
