"""Streams and files that take lines of text."""

import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

import polars as pl

from pykitchen.api import File, KettleError
from pykitchen.formats.text import charsets
from pykitchen.formats.text.compression import Compression, packed
from pykitchen.storage.outputs import OutputFiles
from pykitchen.toolkit.text.servlet import Response
from pykitchen.values import text
from pykitchen.values.written import as_lines


class Lines:
    """A stream that takes text."""

    def __init__(self, stream: IO[bytes] | Response, encode: Callable[[str], bytes], is_utf8: bool) -> None:
        self.stream = stream
        self.encode = encode
        self.is_utf8 = is_utf8

    def write(self, content: str) -> None:
        self.stream.write(self.encode(content))

    def write_rows(self, cells: pl.DataFrame, separator: str, line_end: str) -> None:
        if pl.Binary in cells.dtypes:
            between = self.encode(separator)
            end = self.encode(line_end)
            for row in cells.iter_rows():
                pieces = (self.encode(cell) if isinstance(cell, str) else cell or b"" for cell in row)
                self.stream.write(between.join(pieces) + end)
            return
        content = as_lines(cells, separator, line_end)
        self.stream.write(content if self.is_utf8 else self.encode(content.decode()))


class Sink(Lines):
    """A file that is being written. Once it is parked it is closed, and its text waits in memory for a `flush`."""

    def __init__(
        self, file: File, files: OutputFiles, *, append: bool, encoding: str, packing: Compression, suffix: str
    ) -> None:
        """`suffix` ends the name of the member, if the file is an archive."""
        self.file = file
        status = file.status() if append else None
        is_begun = append and file in files
        self.existed = is_begun or status is not None
        if self.existed and packing == Compression.ZIP:
            raise KettleError(f"Text cannot be appended to the Zip archive {file}")
        has_content = is_begun or (status is not None and status.size > 0)
        encode = charsets.encoder(encoding, file, at_start=not has_content)
        self.resources = ExitStack()
        self._packing = packing
        self._suffix = suffix
        self._files = files
        self._waiting = io.BytesIO()
        stream = self.resources.enter_context(self._opened(append and packing != Compression.ZIP))
        super().__init__(stream, encode, is_utf8=text.charset(encoding) == "utf-8")

    def park(self) -> None:
        self.resources.close()
        self.resources.callback(self.flush)
        self.stream = self._waiting

    def flush(self) -> None:
        if content := self._waiting.getvalue():
            self._waiting.truncate(0)
            self._waiting.seek(0)
            with self._opened(append=True) as stream:
                stream.write(content)

    @contextmanager
    def _opened(self, append: bool) -> Iterator[IO[bytes]]:
        member = self.file.name.removesuffix(".zip") + self._suffix
        with self._files.open(self.file, append) as plain, packed(plain, self._packing, member) as stream:
            yield stream
