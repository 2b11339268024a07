"""Look-ups and writes by key, for many rows at once, with the outcome of doing them row by row."""
