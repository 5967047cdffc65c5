"""Joins containers to dialects: it reads bytes into a `Recording`, and writes an edited one back to bytes.

It does no I/O.
"""
