"""`show`, `ls` and `get`, which read recordings and change nothing."""
