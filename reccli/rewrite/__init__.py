"""Changes that several features make to recordings: to text across chunks and turns, and to whole files.

Each returns a new recording or a plan, and none writes.
"""
