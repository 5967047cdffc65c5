"""The operations of `why` and `adopt`, which deal with requests that tests sent and that no recording holds."""
