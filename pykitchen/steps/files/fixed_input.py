r"""Fixed file input: records whose fields have a width in bytes.

>>> write("in.txt", "01Ann\n02Bob\n")
>>> widths = [{"name": "id", "type": "Integer", "width": 2}, {"name": "name", "width": 3}]
>>> show(step("FixedInput", filename="in.txt", line_feed=True, fields={"field": widths}))
id | name
1 | Ann
2 | Bob
"""

import re
from collections.abc import Iterator
from typing import BinaryIO

import polars as pl

from pykitchen.api import BadRows, Batch, Effects, Field, File, KettleError, Step, Tags, Type, locate, tag
from pykitchen.formats.text import charsets, fixed_width, typed
from pykitchen.formats.text.lines import BLOCK_BYTES
from pykitchen.values import text

_LINE_END_BYTES = {"UNIX": 1, "DOS": 2}
_ENDS_EARLY = re.compile(rb"[\r\n][^\r\n]")


class FixedField(typed.InputField, inject=typed.injection_keys("")):
    width: int = tag("width", "Its width in bytes.", inject="WIDTH")


class Settings(Tags):
    no_effect = ("buffer_size",)

    name: str = tag("filename", "The file.", variables=True, required=True, inject="FILENAME")
    line_ends: bool = tag("line_feed", "A line end follows each record.", inject="LINE_FEED_PRESENT")
    header: bool = tag("header", "Skip the first record.", inject="HEADER_PRESENT")
    lazy: bool = tag("lazy_conversion", "Convert values only where they are used.", inject="LAZY_CONVERSION_ACTIVE")
    parallel: bool = tag("parallel", "The step's copies share the rows.", inject="RUNNING_IN_PARALLEL")
    line_width: int = tag(
        "line_width", "A record's bytes, from which the shares are reckoned.", variables=True, inject="LINE_WIDTH"
    )
    system: str = tag("file_type", "UNIX or DOS: whether a line end adds one or two to that.", inject="FILE_TYPE_CODE")
    encoding: str = tag("encoding", "The charset; blank for the default.", variables=True)
    to_result: bool = tag("add_to_result_filenames", "Add the file to the result.", inject="ADD_TO_RESULT")
    fields: tuple[FixedField, ...] = tag("fields/field", "The fields, in order.")


class FixedInput(Step[Settings]):
    injection_replaces_lists = True
    ignored_injection_keys = ("BUFFER_SIZE",)

    width: int
    """Of a record."""
    in_pieces: bool
    """One wide text field is a common way to read any text, line ends and all."""
    fields: list[Field]
    file: File
    stream: BinaryIO

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=[settings.name], default_charset=not settings.encoding)

    def start(self) -> None:
        settings = self.settings
        if (
            not settings.fields
            or any(each.width < 0 for each in settings.fields)
            or not any(each.width for each in settings.fields)
        ):
            raise KettleError("Each field needs a width")
        self.width = sum(each.width for each in settings.fields)
        self.in_pieces = len(settings.fields) == 1 and settings.fields[0].type == Type.STRING
        self.fields = [each.stored_field(settings.encoding, settings.lazy) for each in settings.fields]
        self.file = locate(settings.name)
        self.stream = self.resources.enter_context(self.file.read())
        if settings.to_result:
            self.add_result_file(self.file, comment="File was read by a Fixed input step")

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        yield Batch.nulls(self.fields)
        head, charset = charsets.without_mark(self.stream.read(BLOCK_BYTES), settings.encoding)
        before = 0
        for records in self._records(head, self.stream):
            numbers = pl.int_range(before + 1, before + 1 + len(records), eager=True)
            before += len(records)
            own = pl.DataFrame({"text": records, "number": numbers}).filter(self._is_own(numbers))
            self.counts.input += len(own)
            yield from self._rows(own.filter(pl.col("number") > (1 if settings.header else 0)), charset)

    def _records(self, head: bytes, stream: BinaryIO) -> Iterator[pl.Series]:
        """As bytes. The last of a block waits for the next, which may hold its end."""
        ends = "[\r\n]{0,2}" if self.settings.line_ends else ""
        pattern = re.compile(f"(?s).{{1,{self.width}}}{ends}".encode())
        held = head
        while block := stream.read(BLOCK_BYTES):
            *records, held = pattern.findall(held + block)
            yield pl.Series(records, dtype=pl.Binary).bin.head(self.width)
        records = pattern.findall(held if self.in_pieces else held.rstrip(b"\r\n\x1a"))
        yield pl.Series(records, dtype=pl.Binary).bin.head(self.width)

    def _is_own(self, numbers: pl.Series) -> pl.Series | bool:
        settings = self.settings
        copies = self.copy.count
        status = self.file.status() if settings.parallel and copies > 1 else None
        if status is None:
            return True
        line = settings.line_width or self.width
        if settings.line_ends:
            line += _LINE_END_BYTES.get(settings.system.upper(), 0)
        total = max(status.size // line, 1)
        return ((2 * numbers - 1) * copies // (2 * total)).clip(0, copies - 1) == self.copy.number

    def _rows(self, records: pl.DataFrame, charset: str) -> Iterator[Batch]:
        lines = records["text"]
        if self.settings.line_ends and not self.in_pieces:
            self._refuse_short_lines(records)
        cells = []
        start = 0
        for each in self.settings.fields:
            try:
                cells.append(text.empty_as_null(fixed_width.by_bytes(lines, start, each.width, charset)))
            except BadRows as bad:
                failure = bad.failures[0]._replace(field=each.name)
                raise KettleError(typed.located(failure, self.file, records["number"][failure.row])) from None
            start += each.width
        columns, failures = typed.parse(self.fields, cells)
        yield Batch.of(columns).slice(0, failures[0].row if failures else None)
        if failures:
            raise KettleError(typed.located(failures[0], self.file, records["number"][failures[0].row]))

    def _refuse_short_lines(self, records: pl.DataFrame) -> None:
        contents = records["text"].bin
        for content, line in records.filter(contents.contains(b"\n") | contents.contains(b"\r")).iter_rows():
            if _ENDS_EARLY.search(content):
                raise KettleError(
                    f"{self.file}, line {line}: the line does not have the {self.width} bytes of the fields"
                )
