"""`trace`, `why`, `adopt` and `pytest --reccli`, which explain and mend the requests that no recording holds."""
