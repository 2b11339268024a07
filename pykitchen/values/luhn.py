"""The check digit of card numbers."""

import polars as pl

from pykitchen.values.exact import without

_DOUBLED = "0246813579"
_WEIGHTS = {f"{a}{b}": "x" * (a + int(_DOUBLED[b])) for a in range(10) for b in range(10)}


def luhn_remainders(numbers: pl.Series) -> pl.Series:
    """0 for a number with the right check digit; null for a text that is not all digits."""
    backwards = without(numbers, numbers.str.contains("[^0-9]")).str.reverse() + "0"
    return backwards.str.replace_many(_WEIGHTS).str.strip_suffix("0").str.len_bytes() % 10
