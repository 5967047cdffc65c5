"""The views, which turn what operations return into terminal text, plain text, JSON, Markdown or HTML."""
