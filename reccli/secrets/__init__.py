"""What counts as a credential or a private value, and the one scrubber that keeps such values in.

A finding names the kind and the place, never the value.
"""
