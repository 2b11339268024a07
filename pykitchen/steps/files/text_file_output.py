"""Text file output: delimited or fixed-width lines."""

import io
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack
from enum import Enum
from typing import Any, BinaryIO

import polars as pl

from pykitchen.api import (
    UNKNOWN,
    BadRows,
    Batch,
    Effects,
    Failure,
    File,
    FileWriter,
    KettleError,
    Output,
    Tags,
    tag,
)
from pykitchen.core import system
from pykitchen.formats.text import charsets
from pykitchen.formats.text.compression import Compression, packed
from pykitchen.storage.outputs import OutputFiles
from pykitchen.toolkit.files.file_names import OutputName
from pykitchen.toolkit.files.selection import Locating
from pykitchen.toolkit.text.delimited import Delimited
from pykitchen.values import text

MOST_OPEN_FILES = 200
"""Past this, the file that has waited longest is closed, and opened again if another row names it."""


class LineEnd(Enum):
    SYSTEM = "System"
    DOS = "DOS"
    UNIX = "UNIX"
    CR = "CR"
    NONE = "None"

    @classmethod
    def _missing_(cls, value: object) -> "LineEnd":
        return cls.SYSTEM

    @property
    def text(self) -> str:
        return {"DOS": "\r\n", "UNIX": "\n", "CR": "\r", "NONE": ""}.get(self.name, os.linesep)


class Settings(Tags):
    outdated = ("file/do_not_open_newfile_init",)  # as the XML and Excel outputs spell it

    refused = {"file/servlet_output": "Output to a servlet", "file/is_command": "Piping the text to a command"}

    file: OutputName = tag("file", "The file's name.")
    name_in_field: bool = tag("fileNameInField", "Each row names its file.", inject="FILENAME_IN_FIELD")
    name_field: str = tag("fileNameField", "The field that does.", inject="FILENAME_FIELD")
    append: bool = tag("file/append", "Add to an existing file.", inject="APPEND")
    open_late: bool = tag(
        "file/do_not_open_new_file_init", "Create the file when a row arrives.", inject="DO_NOT_CREATE_FILE_AT_STARTUP"
    )
    make_folder: bool = tag("create_parent_folder", "Create its folder.", default=True, inject="CREATE_PARENT_FOLDER")
    to_result: bool = tag("file/add_to_result_filenames", "Add it to the result.", default=True, inject="ADD_TO_RESULT")
    compression: Compression | None = tag("compression", "How it is packed.", inject="COMPRESSION")
    zipped: bool = tag("file/zipped", "Old files' way to say Zip.")
    layout: Delimited = tag(".", "The fields and what stands between them.")
    header: bool = tag("header", "Start with the fields' names.", inject="HEADER")
    footer: bool = tag("footer", "End with them.", inject="FOOTER")
    last_line: str = tag("endedLine", "A last line.", variables=True, inject="ADD_ENDING_LINE")
    line_end: LineEnd = tag("format", "The line end.", inject="FORMAT")
    encoding: str = tag("encoding", "The charset; blank for the default.", variables=True, inject="ENCODING")

    @property
    def packing(self) -> Compression:
        return self.compression or (Compression.ZIP if self.zipped else Compression.NONE)


class _Sink:
    """A file that is being written."""

    def __init__(self, file: File, settings: Settings, append: bool, files: OutputFiles) -> None:
        self.file = file
        status = file.status() if append else None
        is_begun = append and file in files
        self.existed = is_begun or status is not None
        if self.existed and settings.packing == Compression.ZIP:
            raise KettleError(f"Text cannot be appended to the Zip archive {file}")
        self.encode = charsets.encoder(settings.encoding, file, at_start=not (is_begun or (status and status.size)))
        self.is_utf8 = text.charset(settings.encoding) == "utf-8"
        member = file.name.removesuffix(".zip") + settings.file.suffix
        with ExitStack() as opening:
            stream = opening.enter_context(files.open(file, append and settings.packing != Compression.ZIP))
            self.stream: BinaryIO = opening.enter_context(packed(stream, settings.packing, member))
            self.resources = opening.pop_all()

    def write(self, content: str) -> None:
        self.stream.write(self.encode(content))

    def write_rows(self, cells: pl.DataFrame, separator: str, line_end: str) -> None:
        if pl.Binary in cells.dtypes:
            between, end = self.encode(separator), self.encode(line_end)
            for row in cells.iter_rows():
                self.stream.write(between.join(self.encode(c) if isinstance(c, str) else c for c in row) + end)
            return
        if len(separator.encode()) != 1:
            cells, separator = cells.select(pl.concat_str(pl.all(), separator=separator)), ","
        buffer = io.BytesIO()
        cells.write_csv(
            buffer, include_header=False, separator=separator, line_terminator=line_end, quote_style="never"
        )
        self.stream.write(buffer.getvalue() if self.is_utf8 else self.encode(buffer.getvalue().decode()))


class TextFileOutput(Locating, FileWriter[Settings]):
    leaves_part = True

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(writes_files=[UNKNOWN if s.name_in_field else s.file.name], default_charset=not s.encoding)

    def start(self) -> None:
        s = self.settings
        text.charset(s.encoding)
        self.sinks: dict[str, _Sink] = {}
        """The open files by URL, the one that was used last at the end."""
        self.begun: set[str] = set()
        self.names = ""
        """The header line, known from the first row on."""
        self.part = 0
        self.began = time.time_ns() // 1_000_000
        self.streams.push(self._close_all)
        self.failure: Exception | None = None
        if not (s.open_late or s.name_in_field):
            try:
                self._sink(self._file())
            except (KettleError, OSError) as error:  # for Kettle this is no failure to start
                self.failure = error

    def run(self) -> Iterator[Output]:
        if self.failure:
            raise self.failure
        yield from super().run()

    def process(self, batch: Batch) -> Batch:
        if len(batch):
            s = self.settings
            columns = s.layout.cells(batch) or [pl.repeat("", len(batch), eager=True)]
            cells = pl.DataFrame({f"c{n}": column for n, column in enumerate(columns)})
            files = self._files_named_in(batch) if s.name_in_field else []
            first, self.names = not self.names, self.names or s.layout.header(batch) + s.line_end.text
            if s.name_in_field:
                for file, rows in files:
                    self._write_rows(self._sink(file), cells[rows])
            else:
                if first and self.sinks and s.header and not s.append:
                    self._write_line(self._current(), self.names)
                self._write_in_parts(cells)
        return batch

    def finish(self) -> tuple[()]:
        """As in Kettle, of files that rows name only the last gets these lines."""
        s = self.settings
        if s.footer and self.names:
            self._write_line(self._current(), self.names)
        if s.last_line.strip() and (self.sinks or not s.name_in_field):
            self._write_line(self._current(), s.last_line)
        return ()

    def wind_up(self) -> None:
        """Without the footer and the last line, which say that a file is whole."""

    def _write_in_parts(self, cells: pl.DataFrame) -> None:
        """A part is full when the count of all lines, headers and footers too, is a multiple of the setting."""
        s, every = self.settings, self.settings.file.split_every
        while len(cells):
            sink = self._current()
            if every > 0 and self.counts.output and (self.counts.output + s.footer) % every == 0:
                if s.footer:
                    self._write_line(sink, self.names)
                self.sinks.pop(sink.file.url).resources.close()
                self.part += 1
                sink = self._current()
            room = (-self.counts.output - s.footer - 1) % every + 1 if every > 0 else len(cells)
            self._write_rows(sink, cells.head(room))
            cells = cells.slice(room)

    def _files_named_in(self, batch: Batch) -> list[tuple[File, pl.Series]]:
        """Each file with the positions of its rows, in the order of their last rows."""
        field = self.settings.name_field
        names = batch[field].texts().fill_null("")
        if (blank := names == "").any():
            raise BadRows([Failure(row, "The file's name is empty", field) for row in blank.arg_true()])
        files = {name: self._file(self.variables.expand(name)) for name in names.unique()}
        by_url = {file.url: file for file in files.values()}
        urls = names.replace_strict({name: file.url for name, file in files.items()})
        groups = urls.to_frame("url").with_row_index().group_by("url").agg("index").sort(pl.col("index").list.last())
        return [(by_url[url], rows) for url, rows in zip(groups["url"], groups["index"], strict=True)]

    def _file(self, name: str | None = None) -> File:
        s = self.settings
        stem = s.file.stem(self.copy, self.part, name, self.began if s.name_in_field else None)
        suffixes = {Compression.ZIP: ".zip", Compression.GZIP: s.file.suffix + ".gz"}
        return self.locate(stem + suffixes.get(s.packing, s.file.suffix))

    def _current(self) -> _Sink:
        return next(reversed(self.sinks.values())) if self.sinks else self._sink(self._file())

    def _sink(self, file: File) -> _Sink:
        sink = self.sinks.pop(file.url, None)
        if sink is None:
            return self._open(file)
        self.sinks[file.url] = sink
        return sink

    def _open(self, file: File) -> _Sink:
        s, again = self.settings, file.url in self.begun
        if len(self.sinks) >= MOST_OPEN_FILES and s.packing != Compression.ZIP:
            self.sinks.pop(next(iter(self.sinks))).resources.close()
        if s.make_folder:
            file.parent.make_folder()
        sink = self.sinks[file.url] = _Sink(file, s, s.append or again, self.output_files)
        self.begun.add(file.url)
        if s.to_result:
            self.add_result_file(file, comment="This file was created with a text file output step")
        never = s.append and system.switch("KETTLE_COMPATIBILITY_TEXT_FILE_OUTPUT_APPEND_NO_HEADER")
        if s.header and self.names and not (sink.existed or never):
            self._write_line(sink, self.names)
        return sink

    def _write_line(self, sink: _Sink, line: str) -> None:
        sink.write(line)
        self.counts.output += 1

    def _write_rows(self, sink: _Sink, cells: pl.DataFrame) -> None:
        sink.write_rows(cells, self.settings.layout.separator, self.settings.line_end.text)
        self.counts.output += len(cells)

    def _close_all(self, *outcome: Any) -> None:
        closing = ExitStack()
        for sink in self.sinks.values():
            closing.push(sink.resources)
        closing.__exit__(*outcome)
