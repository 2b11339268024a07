"""A run's log: its beginning and its end, in files that are named by the number of their first line."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pykitchen.watchers.history import store

PIECE_BYTES = 1_000_000
"""The first piece is kept, and the last two."""
LONGEST_LINE = 20_000
"""In bytes."""


class Line(NamedTuple):
    number: int
    """From 0. Where lines have been dropped, it jumps."""
    text: str


class LogWriter:
    def __init__(self, number: int) -> None:
        self._folder = store.folder_of(number)
        self._pieces = [self._folder / "0.log"]
        self._lines = 0
        self._room = PIECE_BYTES

    def add(self, text: str) -> None:
        """Whole lines."""
        content = _with_short_lines(text.encode(errors="backslashreplace"))
        while content:
            fitting = content[: content.rfind(b"\n", 0, self._room) + 1]
            if fitting:
                store.append(self._pieces[-1], fitting)
                self._room -= len(fitting)
                self._lines += fitting.count(b"\n")
                content = content[len(fitting) :]
            else:
                self._begin_piece()

    def revise(self, change: Callable[[str], str]) -> None:
        """The change must keep the number of lines."""
        for piece in filter(Path.exists, self._pieces):
            text = piece.read_bytes().decode()
            if (changed := change(text)) != text:
                store.replace(piece, changed.encode())

    def _begin_piece(self) -> None:
        self._pieces.append(self._folder / f"{self._lines}.log")
        self._room = PIECE_BYTES
        if len(self._pieces) > 3:
            with suppress(PermissionError):  # on Windows, while it is being read
                self._pieces.pop(1).unlink()


def read(number: int, start: int = 0) -> list[Line]:
    """The lines that are kept, from this one on."""
    return [line for line in _lines(store.folder_of(number), start) if line.number >= start]


def as_text(number: int) -> str:
    """With a line that says so where lines have been dropped."""
    shown = []
    expected = 0
    for line in read(number):
        if line.number > expected:
            shown.append(f"[{line.number - expected:,} lines are not kept]\n")
        shown.append(f"{line.text}\n")
        expected = line.number + 1
    return "".join(shown)


def _lines(folder: Path, start: int) -> Iterator[Line]:
    firsts = sorted(int(piece.stem) for piece in folder.glob("*.log") if piece.stem.isdecimal())
    earliest = max((first for first in firsts if first <= start), default=0)
    for first in firsts:
        if first >= earliest:
            with suppress(FileNotFoundError):  # it has just been dropped
                *whole, _ = (folder / f"{first}.log").read_bytes().decode(errors="replace").split("\n")
                yield from (Line(number, text) for number, text in enumerate(whole, first))


def _with_short_lines(content: bytes) -> bytes:
    lines = content.removesuffix(b"\n").split(b"\n")
    return b"\n".join(line if len(line) <= LONGEST_LINE else _shortened(line) for line in lines) + b"\n"


def _shortened(line: bytes) -> bytes:
    return f"{line[:LONGEST_LINE].decode(errors='ignore')} [...]".encode()
