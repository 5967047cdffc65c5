"""`prune` and its hook, which give each recording a verdict and delete only what is proven unused."""
