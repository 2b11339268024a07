"""A stream of bytes as lines, a few megabytes at a time."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

import polars as pl

from pykitchen.core.errors import KettleError
from pykitchen.formats.text import charsets
from pykitchen.formats.text.blocks import NO_LINES, Lines, split_block
from pykitchen.formats.text.open_row import OpenRow
from pykitchen.formats.text.signs import Signs, cell_counts, split
from pykitchen.values import text
from pykitchen.values.bad_bytes import BadBytes

BLOCK_BYTES = 3 << 20
BLOCK_LINES = 25_000
"""As columns, short lines take several times their size."""
LONGEST_LINE_BYTES = 1 << 30
"""Kettle holds a value at least twice, in a heap that usually has 2 GiB."""


def read_lines(
    stream: BinaryIO, origin: object, encoding: str, signs: Signs, bad_bytes: BadBytes, join: bool = True
) -> Iterator[Lines]:
    """The lines, empty ones too. LF, CRLF and CR end a line, but with `join` not inside an enclosure."""
    block, charset = charsets.without_mark(stream.read(max(BLOCK_BYTES, 4)), encoding)
    block = block or stream.read(BLOCK_BYTES)
    _refuse_wide_text(block, charset, origin)
    decode = bad_bytes.decoder(charset)
    held = b""
    number = 1
    wanted = BLOCK_BYTES
    with OpenRow() as open_row:
        while True:
            try:
                data = held + (block if charset == "utf-8" else decode(block, not block).encode())
            except UnicodeDecodeError as error:
                line = number + open_row.line_feeds + held.count(b"\n")
                raise charsets.undecodable(error, charset, origin, line) from None
            cut = _end_of_last_line(data) if block else len(data)
            held = data[cut:]
            data = data[:cut]
            if open_row.is_long and _stays_open(data, origin, signs, number + open_row.line_feeds, bad_bytes):
                open_row.add(data)
            elif data:
                data = open_row.taken() + data
                lines, unclosed, number = split_block(data, origin, signs, join, number, bad_bytes)
                open_row.add(unclosed.encode())
                if len(lines):
                    wanted = min(BLOCK_BYTES, len(data) * BLOCK_LINES // len(lines))
                    yield lines
            if open_row.size + len(held) > LONGEST_LINE_BYTES or (open_row.size and not block):
                raise KettleError(f"{origin}, line {number}: {_why_endless(open_row, signs, at_end=not block)}")
            if not block:
                return
            block = stream.read(max(wanted, len(held)))


def cells(lines: Lines, signs: Signs, columns: Sequence[int | None]) -> list[pl.Series]:
    """The cells in these columns; nulls for None. Empty ones are null, unless Kettle is set to tell the two apart."""
    read = sorted({column for column in columns if column is not None})
    if text.empty_is_null():
        found = list(map(text.empty_as_null, split(lines["text"], signs, read, lines["plain"])))
    else:
        found = split(lines["text"], signs, read, lines["plain"] & False)
    by_column = dict(zip(read, found, strict=True))
    nulls = pl.Series(dtype=pl.String).clear(len(lines))
    return [nulls if column is None else by_column[column] for column in columns]


def without_empty(lines: Lines) -> Lines:
    filled = lines["text"] != ""
    return lines if filled.all() else lines.filter(filled)


def rejoined(lines: Lines, signs: Signs, width: int) -> tuple[Lines, Lines]:
    """Join each line that has too few cells to the next. Also gives the last, if it is still too short."""
    counts = cell_counts(lines["text"], signs)
    are_empty = lines["text"] == ""
    if ((counts >= width) | are_empty).all():
        return lines, NO_LINES
    starts_row = []
    lacking = 0
    for count, is_empty in zip(counts, are_empty, strict=True):
        starts_row.append(lacking <= 0)
        if lacking > 0:
            lacking -= count - 1  # its first cell continues the last of the line before
        else:
            lacking = 0 if is_empty else width - count
    rows = lines.group_by(pl.Series("row", starts_row).cum_sum(), maintain_order=True)
    joined = rows.agg(
        (pl.col("text") + pl.col("end")).str.join().str.strip_suffix(pl.col("end").last()),
        pl.col("end").last(),
        pl.col("number").first(),
        plain=pl.col("plain").first() & (pl.len() == 1),
    ).drop("row")
    whole = len(joined) - 1 if lacking > 0 else len(joined)
    return joined.head(whole), joined.slice(whole)


def _end_of_last_line(data: bytes) -> int:
    """A CR at the very end may be half of a CRLF."""
    return max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1


def _stays_open(block: bytes, origin: object, signs: Signs, first: int, bad_bytes: BadBytes) -> bool:
    """Whether a row that is inside an enclosure before these whole lines is still inside one behind them."""
    enclosure = signs.enclosure.encode()
    if enclosure not in block:
        return True
    lines, _, _ = split_block(enclosure + b"\n" + block, origin, signs, True, first - 1, bad_bytes)
    return not len(lines)


def _refuse_wide_text(head: bytes, charset: str, origin: object) -> None:
    """Read a byte at a time, UTF-16 is valid text with a NUL between the letters."""
    zeros = [byte == 0 for byte in head[:8]]
    if zeros in ([False, True] * 4, [True, False] * 4) and not charset.startswith(("utf-16", "utf-32")):
        order = "BE" if zeros[0] else "LE"
        raise KettleError(f"{origin}, line 1: every second byte is 0, which is not {charset}. Try UTF-16{order}.")


def _why_endless(open_row: OpenRow, signs: Signs, at_end: bool) -> str:
    limit = f"{LONGEST_LINE_BYTES >> 20:,} MiB"
    if not open_row.size:
        return f"the line is longer than {limit}"
    start = open_row.start.decode(errors="ignore").splitlines()[0]
    problem = "is never closed" if at_end else f"is not closed within {limit}"
    return f"an enclosure ({signs.enclosure}) {problem} in [{start}]. Close it, or clear the step's enclosure."
