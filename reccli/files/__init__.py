"""The edge where reccli meets the disk: finding, loading and saving recordings, settings, and git."""
