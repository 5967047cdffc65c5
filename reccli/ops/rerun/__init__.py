"""`rerun`: which recorded requests go to another server, what counts as their result, and where it is kept."""
