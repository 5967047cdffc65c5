"""All access to the disk and to git: finding, loading and saving recordings, and reading settings and baselines."""
