"""Evidence from the project's files, which are never run: which tests exist, and which files name a recording."""
