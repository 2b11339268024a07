"""Bytes that do not fit a file's charset are read as marks, so that they fail only a value that is used."""

import codecs
import re
from collections.abc import Callable, Iterable

import polars as pl

from pykitchen.core.errors import Failure
from pykitchen.values import text
from pykitchen.values.fields import Field

_FIRST_MARK = 0xF700
_MARKS = "[\uf700-\uf7ff]+"
"""Characters for private use, one for each byte. They count as marks only once a bad byte has been met."""
_MARKING = "pykitchen marks"


class BadBytes:
    def __init__(self, tolerant: bool = True) -> None:
        """tolerant: if not, the first bad byte raises `UnicodeDecodeError`."""
        self._tolerant = tolerant
        self._charset = ""

    @property
    def met(self) -> bool:
        return bool(self._charset)

    def decoded(self, content: bytes, charset: str) -> str:
        return self.decoder(charset)(content, True)

    def decoder(self, charset: str) -> Callable[[bytes, bool], str]:
        """Takes the blocks of a file, each with whether it is the last."""
        decoder = codecs.getincrementaldecoder(charset)(text.bad_character_rule())

        def decode(block: bytes, final: bool) -> str:
            state = decoder.getstate()
            try:
                return decoder.decode(block, final)
            except UnicodeDecodeError:
                if not self._tolerant:
                    raise
            self._charset = charset
            decoder.errors = _MARKING
            decoder.setstate(state)
            return decoder.decode(block, final)

        return decode

    def problem(self, value: str) -> str | None:
        """What to say of a text that holds a bad byte."""
        marks = re.search(_MARKS, value) if self.met else None
        return text.misfit(_unmarked(marks[0]), self._charset) if marks else None

    def failures(self, fields: Iterable[Field], columns: Iterable[pl.Series]) -> list[Failure]:
        """One for each text that holds a bad byte."""
        if not self.met:
            return []
        failures = []
        for field, texts in zip(fields, columns, strict=True):
            for row in texts.str.contains(_MARKS).arg_true():
                failures.append(Failure(row, self.problem(texts[row]) or "", field.name))
        return failures

    def encoded(self, line: str, charset: str) -> bytes:
        """The bytes that a line was read from."""
        if not self.met:
            return line.encode(charset, "replace")
        pieces = []
        for position, piece in enumerate(re.split(f"({_MARKS})", line)):
            is_marks = position % 2 == 1
            pieces.append(_unmarked(piece) if is_marks else piece.encode(charset, "replace"))
        return b"".join(pieces)

    def as_in_java(self, line: str) -> str:
        """With U+FFFD for the bad bytes, as Spoon shows and saves them."""
        if not self.met:
            return line
        return re.sub(_MARKS, lambda marks: _unmarked(marks[0]).decode(self._charset, "replace"), line)


def _marks(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(_FIRST_MARK + byte) for byte in error.object[error.start : error.end]), error.end


def _unmarked(marks: str) -> bytes:
    return bytes(ord(mark) - _FIRST_MARK for mark in marks)


codecs.register_error(_MARKING, _marks)
