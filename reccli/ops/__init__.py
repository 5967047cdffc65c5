"""The operations. Each takes recordings and evidence, and returns data or a plan.

No operation prints, touches the disk, or names a recorder or a dialect.
"""
