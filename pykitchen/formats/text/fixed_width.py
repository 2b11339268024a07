"""Cells at fixed positions, counted in bytes or in characters."""

from collections.abc import Iterable

import polars as pl

from pykitchen.values import text
from pykitchen.values.bad_bytes import BadBytes
from pykitchen.values.exact import each

_ASCII = bytes(range(128))
_SHIFTING = ("iso2022", "hz", "utf-7")
"""In these, what a byte means depends on those before it."""


def by_characters(lines: pl.Series, spans: Iterable[tuple[int, int]]) -> list[pl.Series]:
    """The cell at each start and length, counted as Java counts."""
    if text.astral_counts(lines).sum():
        return [text.cut(lines, start, start + length) for start, length in spans]
    return [lines.str.slice(start, length) for start, length in spans]


def as_bytes(lines: pl.Series, charset: str, bad_bytes: BadBytes) -> pl.Series:
    """The bytes that each line was read from."""

    def fast(lines: pl.Series) -> pl.Series | None:
        if not bad_bytes.met and _is_as_in_utf8(lines, charset):
            return lines.cast(pl.Binary)
        if (gap := _gap(charset)) is None or lines.has_nulls():
            return None
        encoded = bad_bytes.encoded(lines.str.join("\n").item(), charset).split(gap)
        return pl.Series(encoded, dtype=pl.Binary) if len(encoded) == len(lines) else None

    return each(lines, lambda line: bad_bytes.encoded(line, charset), pl.Binary, fast)


def by_bytes(lines: pl.Series, start: int, length: int, charset: str) -> pl.Series:
    """A cell of binary lines, as text. One that ends inside a character raises `BadRows`."""
    rule = text.bad_character_rule()

    def exact(cell: bytes) -> str:
        try:
            return cell.decode(charset, rule)
        except UnicodeDecodeError as error:
            raise ValueError(f"check the widths, which count bytes, since {text.explain(error, charset)}") from None

    def fast(cells: pl.Series) -> pl.Series | None:
        try:
            texts = cells.cast(pl.String)
        except pl.exceptions.ComputeError:
            return _decoded_together(cells, charset)
        return texts if _is_as_in_utf8(texts, charset) else _decoded_together(cells, charset)

    return each(lines.bin.slice(start, length), exact, pl.String, fast)


def _is_as_in_utf8(texts: pl.Series, charset: str) -> bool:
    """Whether the charset has the same bytes for them. Most have for ASCII."""
    if charset == "utf-8":
        return True
    if charset.startswith(_SHIFTING) or _ASCII.decode(charset, "replace") != _ASCII.decode():
        return False
    return texts.str.len_bytes().equals(texts.str.len_chars())


def _decoded_together(cells: pl.Series, charset: str) -> pl.Series | None:
    if (gap := _gap(charset)) is None or cells.has_nulls():
        return None
    try:
        decoded = gap.join(cells.to_list()).decode(charset)
    except UnicodeDecodeError:
        return None
    texts = pl.Series([decoded]).str.split("\n").explode()
    return texts if len(texts) == len(cells) else None


def _gap(charset: str) -> bytes | None:
    """A line feed, if texts with one between them convert as each does alone."""
    gap = "\n".encode(charset, "ignore")
    return gap if len(gap) == 1 and not charset.startswith(_SHIFTING) else None
