"""Evidence of which recordings tests use: their source, their collection, and traces of their runs."""
