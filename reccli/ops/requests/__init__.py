"""`why` and `adopt`: requests that tests sent, and that no recording holds."""
