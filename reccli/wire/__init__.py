"""Syntax and framing: bytes in, values out, and patched bytes back. Nothing here does I/O or knows an API."""
