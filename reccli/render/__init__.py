"""Views of what operations return: for a terminal, as plain text, as JSON and as HTML."""
