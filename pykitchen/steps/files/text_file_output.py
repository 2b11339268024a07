"""Text file output: delimited or fixed-width lines.

>>> output = step("TextFileOutput", file={"name": "out", "extention": "txt"}, separator=";", header=True)
>>> show(grid("code, name", [("a", "Ann")]), output)
code | name
a | Ann
>>> cat("out.txt")
code;name
a;Ann
"""

import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from enum import Enum
from functools import cached_property
from typing import Any

import polars as pl

from pykitchen.api import (
    NOTHING,
    UNKNOWN,
    Ahead,
    BadRows,
    Batch,
    Effects,
    Failure,
    File,
    FileWriter,
    KettleError,
    Output,
    Tags,
    Uses,
    tag,
)
from pykitchen.core import system, threads
from pykitchen.formats.text import charsets
from pykitchen.formats.text.compression import Compression
from pykitchen.toolkit.files.file_names import OutputName
from pykitchen.toolkit.files.selection import Locating
from pykitchen.toolkit.text.command import piped_to
from pykitchen.toolkit.text.delimited import Delimited
from pykitchen.toolkit.text.servlet import Response
from pykitchen.toolkit.text.sinks import Lines, Sink
from pykitchen.values import sizes, text

FIRST_ROWS = 1000
"""Padding can make a row any times longer, so these show how many to take at once."""
MOST_OPEN_FILES = 200
"""Past this, the file that was opened first is parked."""
MOST_PARKED = 16 << 20
"""Roughly the bytes that may wait for parked files."""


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

    file: OutputName = tag("file", "The file's name.")
    to_servlet: bool = tag(
        "file/servlet_output",
        "Write the rows and the last line to the server's answer, or else to standard output.",
        inject="PASS_TO_SERVLET",
    )
    to_command: bool = tag(
        "file/is_command", "The file's name is a command, which gets the text as its input.", inject="RUN_AS_COMMAND"
    )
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
        return Compression.saved_as(self.compression, self.zipped)


def _response() -> Lines:
    """Always in UTF-8."""
    return Lines(Response(), str.encode, is_utf8=True)


def _by_file(rows: pl.DataFrame, content: pl.Expr) -> Iterator[tuple[Any, ...]]:
    """Each `url` with its content, in the order of their last `index`."""
    groups = rows.group_by("url").agg(content=content, last=pl.col("index").last())
    return groups.sort("last").drop("last").iter_rows()


class TextFileOutput(Locating, FileWriter[Settings]):
    leaves_part = True
    heads_commands = True
    """A command gets the header and the footer."""
    cells: Ahead[pl.DataFrame]
    sinks: dict[str, Sink]
    """The files by URL, the one that was used last at the end."""
    unparked: deque[Sink]
    """Those of them that rows have named and that are open, the oldest first."""
    named_files: dict[str, File]
    """By the name that a row gives."""
    begun: set[str]
    """The URLs of all files that have been opened."""
    began: int
    """The moment in the names of the files that rows name."""
    names = ""
    """The header line, known from the first row on."""
    part = 0
    unflushed = 0
    """Roughly the bytes written since the parked files were flushed."""
    failure: Exception | None = None

    @staticmethod
    def effects(settings: Settings) -> Effects:
        if settings.to_servlet:
            return NOTHING
        if settings.to_command:
            return Effects(programs=[settings.file.name], default_charset=not settings.encoding)
        files = [UNKNOWN if settings.name_in_field else settings.file.name]
        return Effects(
            writes_files=files,
            appends_to=files if settings.append else [],
            default_charset=not settings.encoding,
        )

    @staticmethod
    def uses(settings: Settings) -> Uses | None:
        written = [each.name for each in settings.layout.fields]
        return Uses([*written, settings.name_field]) if written else None

    def start(self) -> None:
        settings = self.settings
        text.charset(settings.encoding)
        self.sinks = {}
        self.unparked = deque()
        self.named_files = {}
        self.begun = set()
        self.began = time.time_ns() // 1_000_000
        self.cells = Ahead(self.copy, settings.layout.cells, threads.width())
        self.copy.ration = FIRST_ROWS
        self.streams.push(self._close_all)
        if not (settings.open_late or settings.name_in_field or settings.to_servlet or settings.to_command):
            try:
                self._sink(self._file())
            except (KettleError, OSError) as error:  # for Kettle this is no failure to start
                self.failure = error

    def run(self) -> Iterator[Output]:
        if self.failure:
            raise self.failure
        if self.settings.to_command and not self.settings.open_late:
            self.command.write("")
        yield from super().run()

    def process(self, batch: Batch) -> Batch:
        if not len(batch):
            return batch
        settings = self.settings
        cells = self.cells(batch)
        self.copy.ration = sizes.fitting(len(batch), int(cells.estimated_size()))
        if settings.to_servlet:
            self._write_rows(_response(), cells)
            return batch
        if settings.to_command:
            self._pipe(batch, cells)
            return batch
        destinations = self._files_named_in(batch) if settings.name_in_field else None
        is_first = not self.names
        if is_first:
            self.names = settings.layout.header(batch) + settings.line_end.text
        if destinations:
            self._write_by_name(cells, *destinations)
        else:
            if is_first and self.sinks and settings.header and not settings.append:
                self._write_line(self._current(), self.names)
            self._write_in_parts(cells)
        return batch

    def finish(self) -> tuple[()]:
        """As in Kettle, of files that rows name only the last gets these lines."""
        settings = self.settings
        if settings.to_servlet:  # which gets neither a header nor a footer
            if settings.last_line.strip():
                self._write_line(_response(), settings.last_line)
            return ()
        if settings.to_command:
            self._end_command()
            return ()
        if settings.footer and self.names:
            self._write_line(self._current(), self.names)
        if settings.last_line.strip() and (self.sinks or not settings.name_in_field):
            self._write_line(self._current(), settings.last_line)
        return ()

    def wind_up(self) -> None:
        """Without the footer and the last line, which say that a file is whole."""

    @cached_property
    def command(self) -> Lines:
        """It starts when it is first needed."""
        settings = self.settings
        stream = self.streams.enter_context(piped_to(settings.file.name, self.log, self.stop))
        encode = charsets.encoder(settings.encoding, "The command's input")
        return Lines(stream, encode, is_utf8=text.charset(settings.encoding) == "utf-8")

    def _pipe(self, batch: Batch, cells: pl.DataFrame) -> None:
        settings = self.settings
        if self.heads_commands and not self.names:
            self.names = settings.layout.header(batch) + settings.line_end.text
            if settings.header:
                self._write_line(self.command, self.names)
        self._write_rows(self.command, cells)

    def _end_command(self) -> None:
        settings = self.settings
        if settings.footer and self.names:
            self._write_line(self.command, self.names)
        if settings.last_line.strip():
            self._write_line(self.command, settings.last_line)

    def _write_in_parts(self, cells: pl.DataFrame) -> None:
        """A part is full when the count of all lines, headers and footers too, is a multiple of the setting."""
        every = self.settings.file.split_every
        if every <= 0:
            self._write_rows(self._current(), cells)
            return
        footer_lines = 1 if self.settings.footer else 0
        while len(cells):
            sink = self._current()
            if self.counts.output and (self.counts.output + footer_lines) % every == 0:
                sink = self._next_part(sink)
            room = every - (self.counts.output + footer_lines) % every
            self._write_rows(sink, cells.head(room))
            cells = cells.slice(room)

    def _next_part(self, full: Sink) -> Sink:
        if self.settings.footer:
            self._write_line(full, self.names)
        self.sinks.pop(full.file.url).resources.close()
        self.part += 1
        return self._current()

    def _write_by_name(self, cells: pl.DataFrame, urls: pl.Series, files: dict[str, File]) -> None:
        """Each file gets its rows at once, in the order of their last rows."""
        rows = urls.to_frame("url").with_row_index()
        if pl.Binary in cells.dtypes:
            for url, positions in _by_file(rows, pl.col("index")):
                self._write_rows(self._sink(files[url]), cells[positions])
        else:
            lines = self.settings.layout.joined(cells) + self.settings.line_end.text
            for url, content in _by_file(rows.with_columns(line=lines), pl.col("line").str.join()):
                self._sink(files[url]).write(content)
            self.counts.output += len(cells)
        self.unflushed += int(cells.estimated_size()) + len(cells) * cells.width
        if self.unflushed > MOST_PARKED:
            self.unflushed = 0
            for sink in self.sinks.values():
                sink.flush()

    def _files_named_in(self, batch: Batch) -> tuple[pl.Series, dict[str, File]]:
        """The URL of each row's file, and the files by URL."""
        field = self.settings.name_field
        names = batch[field].texts().fill_null("")
        if (blank := names == "").any():
            raise BadRows([Failure(row, "The file's name is empty", field) for row in blank.arg_true()])
        files = {name: self._named_file(self.variables.expand(name)) for name in names.unique()}
        urls = {name: file.url for name, file in files.items()}
        return names.replace_strict(urls), dict(zip(urls.values(), files.values(), strict=True))

    def _named_file(self, name: str) -> File:
        if name not in self.named_files:
            self.named_files[name] = self._file(name)
        return self.named_files[name]

    def _file(self, name: str | None = None) -> File:
        settings = self.settings
        stem = settings.file.stem(self.copy, self.part, name, self.began if settings.name_in_field else None)
        suffixes = {Compression.ZIP: ".zip", Compression.GZIP: settings.file.suffix + ".gz"}
        return self.locate(stem + suffixes.get(settings.packing, settings.file.suffix))

    def _current(self) -> Sink:
        return next(reversed(self.sinks.values())) if self.sinks else self._sink(self._file())

    def _sink(self, file: File) -> Sink:
        sink = self.sinks.pop(file.url, None)
        if sink is None:
            return self._open(file)
        self.sinks[file.url] = sink
        return sink

    def _open(self, file: File) -> Sink:
        settings = self.settings
        again = file.url in self.begun
        if len(self.unparked) >= MOST_OPEN_FILES:
            self.unparked.popleft().park()
        if settings.make_folder:
            file.parent.make_folder()
        sink = Sink(
            file,
            self.output_files,
            append=settings.append or again,
            encoding=settings.encoding,
            packing=settings.packing,
            suffix=settings.file.suffix,
        )
        self.sinks[file.url] = sink
        self.begun.add(file.url)
        if settings.name_in_field and settings.packing != Compression.ZIP:
            self.unparked.append(sink)
        if settings.to_result:
            self.add_result_file(file, comment="This file was created with a text file output step")
        never = settings.append and system.switch("KETTLE_COMPATIBILITY_TEXT_FILE_OUTPUT_APPEND_NO_HEADER")
        if settings.header and self.names and not (sink.existed or never):
            self._write_line(sink, self.names)
        return sink

    def _write_line(self, sink: Lines, line: str) -> None:
        sink.write(line)
        self.counts.output += 1

    def _write_rows(self, sink: Lines, cells: pl.DataFrame) -> None:
        sink.write_rows(cells, self.settings.layout.separator, self.settings.line_end.text)
        self.counts.output += len(cells)

    def _close_all(self, *outcome: Any) -> None:
        closing = ExitStack()
        for sink in self.sinks.values():
            closing.push(sink.resources)
        closing.__exit__(*outcome)


class LegacyTextFileOutput(TextFileOutput):
    """The only one that runs a command in Kettle 9.3. The other did up to 8.0."""

    heads_commands = False
