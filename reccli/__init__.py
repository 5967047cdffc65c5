"""Read, compare, edit and prune recorded LLM API exchanges."""

__version__ = "0.2.0"
