"""The pages of `diff`."""
