"""Calculator's functions."""
