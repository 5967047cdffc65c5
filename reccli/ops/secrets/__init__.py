"""The rules for what counts as a credential or a private value.

A finding names the kind and the place, never the value.
"""
