"""Columns of values from the operating system's source of randomness."""

import os

import polars as pl


def random_hexadecimal(count: int, size: int) -> pl.Series:
    """Each of `size` bytes."""
    return pl.Series(os.urandom(count * size).hex(" ", size).split(), dtype=pl.String)


def random_integers(count: int, bound: int = 2**56) -> pl.Series:
    """From 0 up to `bound`."""
    return random_hexadecimal(count, 7).str.to_integer(base=16) % bound
