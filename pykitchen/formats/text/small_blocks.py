"""The lines of a small block, split by Python: over thousands of small files, Polars' queries would take the time."""

import polars as pl

from pykitchen.formats.text.signs import Patterns, Signs
from pykitchen.values.exact import numbers_from

SMALL_BYTES = 1 << 15


def plain_lines(block: bytes, signs: Signs, first: int) -> pl.DataFrame | None:
    """As `Lines`, numbered from `first`. None unless the block is small and valid, and each of its lines plain."""
    written_signs = signs.separator + signs.enclosure + signs.escape
    if len(block) > SMALL_BYTES or "\r" in written_signs or "\n" in written_signs:
        return None
    bare = block.splitlines()
    try:
        texts = pl.Series("text", [line.decode() for line in bare], pl.String)
    except UnicodeDecodeError:
        return None
    if signs.enclosure and signs.enclosure.encode() in block and not _are_plain(texts, signs):
        return None
    ended = block.splitlines(keepends=True)
    ends = [whole[len(line) :].decode() for line, whole in zip(bare, ended, strict=True)]
    numbers = numbers_from(first, len(texts)).alias("number")
    plain = pl.Series("plain", [True] * len(texts), pl.Boolean)
    return pl.DataFrame([texts, pl.Series("end", ends, pl.String), numbers, plain])


def _are_plain(texts: pl.Series, signs: Signs) -> bool:
    if signs.escape or len(signs.separator.encode()) != 1 or len(signs.enclosure.encode()) != 1:
        return False
    return texts.str.contains(Patterns(signs.separator, signs.enclosure, signs).plain_line).all()
