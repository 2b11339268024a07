"""Cells at fixed positions, counted in bytes."""

from collections.abc import Callable

import polars as pl

from pykitchen.values import text
from pykitchen.values.bad_bytes import BadBytes
from pykitchen.values.exact import each

_ASCII = bytes(range(128))


def as_bytes(lines: pl.Series, charset: str, bad_bytes: BadBytes) -> pl.Series:
    """Each line with one character for each of its bytes, as ISO-8859-1 would show them."""
    return each(lines, lambda line: bad_bytes.encoded(line, charset).decode("iso-8859-1"), pl.String, _ascii(charset))


def by_bytes(lines: pl.Series, start: int, length: int, charset: str) -> pl.Series:
    """A cell of lines in the form of `as_bytes`. One that ends inside a character raises `BadRows`."""
    rule = text.bad_character_rule()

    def exact(cell: str) -> str:
        try:
            return cell.encode("iso-8859-1").decode(charset, rule)
        except UnicodeDecodeError as error:
            raise ValueError(f"check the widths, which count bytes, since {text.explain(error, charset)}") from None

    return each(lines.str.slice(start, length), exact, pl.String, _ascii(charset))


def _ascii(charset: str) -> Callable[[pl.Series], pl.Series] | None:
    """ASCII text is its own bytes, in most charsets."""
    if _ASCII.decode(charset, "replace") != _ASCII.decode():
        return None
    return lambda texts: texts.clone().set(texts.str.contains(r"[^\x00-\x7f]"), None)
