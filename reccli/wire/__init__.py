"""The syntaxes and framings, such as JSON, YAML, HTTP and SSE.

They parse bytes into values, and patch values back into bytes. Nothing here does I/O or knows an API.
"""
