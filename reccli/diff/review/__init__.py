"""The list of differences, arranged for a reviewer, and its views."""
