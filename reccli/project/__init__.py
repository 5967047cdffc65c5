"""The project on disk and in git: its settings and baseline, and finding, loading and saving its recordings."""
