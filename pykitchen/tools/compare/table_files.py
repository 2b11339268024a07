"""How a table's rows are kept for comparing: its name, its columns' names and types, then a line for each row.

Cells are apart by tabs and escaped as in PostgreSQL's COPY, where `\\N` is null.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

NULL = "\\N"
_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


class Heading(NamedTuple):
    name: str
    columns: Sequence[str]
    types: Sequence[str]


def line(cells: Iterable[str | None]) -> bytes:
    text = "\t".join(NULL if cell is None else cell.translate(_ESCAPES) for cell in cells)
    return text.encode(errors="backslashreplace") + b"\n"


@contextmanager
def writing(folder: Path, heading: Heading) -> Iterator[BinaryIO]:
    with (folder / hashlib.sha256(line([heading.name])).hexdigest()).open("wb") as file:
        file.writelines([line([heading.name]), line(heading.columns), line(heading.types)])
        yield file


def read_heading(file: BinaryIO) -> Heading:
    """Leaves the file at its first row."""
    name, columns, types = (file.readline().decode().removesuffix("\n") for _ in range(3))
    return Heading(name, columns.split("\t"), types.split("\t"))
