"""The code that runs inside the tests' own Python.

It is copied to a temporary folder on PYTHONPATH, and reccli imports only its cipher.
"""
