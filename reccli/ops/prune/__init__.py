"""The operations of `prune`, which give each recording a verdict.

Only complete evidence makes a recording unused, and any doubt makes it unknown.
"""
