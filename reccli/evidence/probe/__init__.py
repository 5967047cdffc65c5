"""Copied into a temporary folder on PYTHONPATH; never imported by reccli itself."""
