"""What counts as a difference between two exchanges, and what is only noise."""
