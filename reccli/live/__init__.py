"""Live exchanges: sending a request, and deciding whether what came back is worth storing.

Only `serve` and `rerun` open a socket, and only to an address that the user named.
"""
