"""Read, compare, edit and prune recorded LLM API exchanges."""

__version__ = "0.1.0"
