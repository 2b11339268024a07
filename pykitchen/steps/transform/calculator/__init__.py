"""Calculator and its functions."""
