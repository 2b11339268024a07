"""Runs random transformations on Kettle and on pykitchen, and compares what they write."""
