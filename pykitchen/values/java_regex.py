"""Java's regular expressions."""

import functools

import polars as pl
import regex

from pykitchen.errors import KettleError
from pykitchen.values.exact import each


@functools.lru_cache(maxsize=512)
def compiled(pattern: str) -> regex.Pattern[str]:
    try:
        return regex.compile(pattern, regex.ASCII)
    except regex.error as error:
        raise KettleError(f"The regular expression [{pattern}] is malformed: {error}") from None


def matches(texts: pl.Series, pattern: str) -> pl.Series:
    """Whether the whole of each text matches."""
    match = compiled(pattern).fullmatch
    return each(texts, lambda text: match(text) is not None, pl.Boolean)
