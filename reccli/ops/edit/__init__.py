"""The operations that change recordings. Each returns planned changes, and none writes."""
