"""What Polars writes, as bytes."""

import io
from collections.abc import Callable
from typing import IO, Any, cast

import polars as pl

TABBED_NULL = r"\N"
TABBED_ESCAPES = {"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
"""With these, any text can stand in a line of cells between tabs."""


class _Pieces(io.RawIOBase):
    """Keeps what it is given. A `BytesIO` would copy that twice."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self.pieces.append(bytes(content))
        return len(content)


def written(write: Callable[[IO[bytes]], object]) -> bytes:
    kept = _Pieces()
    write(cast(IO[bytes], kept))
    return b"".join(kept.pieces)


def as_lines(cells: pl.DataFrame, separator: str, line_end: str, null: str = "") -> bytes:
    """The cells as they are: nothing is enclosed or escaped."""
    if len(separator.encode()) != 1:
        cells = cells.select(pl.concat_str(pl.all().cast(pl.String).fill_null(null), separator=separator))
        separator = ","
    return written(
        lambda file: cells.write_csv(
            file,
            include_header=False,
            separator=separator,
            line_terminator=line_end,
            null_value=null,
            quote_style="never",
        )
    )
