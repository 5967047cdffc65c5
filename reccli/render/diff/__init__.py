"""The views of `diff`, for a terminal, Markdown and JSON."""
