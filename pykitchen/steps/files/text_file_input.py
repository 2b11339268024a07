"""Text file input: delimited or fixed-width files, with headers, filters and pages."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from operator import attrgetter
from typing import BinaryIO, ClassVar, NamedTuple

import polars as pl

from pykitchen.api import (
    BadRows,
    Batch,
    Column,
    Effects,
    Field,
    Fields,
    File,
    KettleError,
    Output,
    Rejected,
    Step,
    Type,
    named,
    read_ahead,
)
from pykitchen.core import system
from pykitchen.core.errors import describe
from pykitchen.formats.field_format import parsed
from pykitchen.formats.text import charsets, fixed_width, headers, typed
from pykitchen.formats.text.compression import BadArchive, contents
from pykitchen.formats.text.lines import NO_LINES, Lines, cells, read_lines
from pykitchen.formats.text.pooling import Piece, Pool, pooled
from pykitchen.formats.text.signs import Signs, cell_counts, rough_cells
from pykitchen.toolkit.files.selection import Locating, expanded, names_in
from pykitchen.toolkit.text.text_errors import ErrorReport
from pykitchen.toolkit.text.text_layout import DataLines
from pykitchen.toolkit.text.text_settings import Settings, TextField
from pykitchen.values import text
from pykitchen.values.bad_bytes import BadBytes
from pykitchen.values.batch import ONE_ROW


class Source(NamedTuple):
    row: Batch
    """The fields to pass through."""
    file: File | None
    origin: str = ""
    """How messages name it, or its part of an archive."""

    def __str__(self) -> str:
        return self.origin


class TextFileInput(Locating, Step[Settings]):
    ignored_injection_keys: ClassVar[tuple[str, ...]] = (
        "BREAK_IN_ENCLOSURE",
        "WARNING_FILES_EXTENTION",
        "WARNING_FILES_TARGET_DIR",
    )
    error_code = "ERROR_CODE"
    joins_lines = True
    """Whether an enclosure may hold line breaks."""

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(
            reads_files=named(*s.files.names, unknown=s.names_from_step),
            writes_files=named(s.errors.missing_folder, s.errors.lines_folder),
            default_charset=not s.encoding,
        )

    def start(self) -> None:
        s = self.settings
        _, self.charset = charsets.without_mark(b"", s.encoding)
        delimiting = Signs(s.separator, s.enclosure, s.escape, any_separator=True).distinct()
        self.signs = Signs("") if s.is_fixed else delimiting
        # Under the wrong charset, a filter with other letters would silently match nothing.
        self.bad_bytes = BadBytes(tolerant=all(each.wanted(self.variables).isascii() for each in s.layout.filters))
        self.names = headers.FieldNames(each.name for each in s.fields)
        self.fields = Fields.of(each.field.but(lenient_date=s.lenient, locale=s.locale) for each in s.fields)
        self.readers = [
            partial(parsed, field, null_if=each.null_if, if_null=each.if_null)
            for field, each in zip(self.fields, s.fields, strict=True)
        ]
        self.report = ErrorReport(s.errors, self)
        self.repeated: dict[int, Column] = {}
        self.skipped: list[Rejected] = []
        self.rows = 0
        self.at_limit = False
        if s.is_fixed and (vague := [each.name for each in s.fields if min(each.position, each.length) < 0]):
            raise KettleError(f"The field [{vague[0]}] needs a position and a length")
        if not s.names_from_step:
            self.selection = s.files.select(locate=self.locate)
            if not s.errors.ignored:
                self.selection.require()

    def run(self) -> Iterator[Output]:
        layout, sources = self._named_by_rows() if self.settings.names_from_step else (ONE_ROW, self._listed())
        yield from self._rows(Pool.of([(Source(layout, None), NO_LINES.with_columns(input=0), 0)]))
        with closing(piece for row, file in sources for piece in self._read(row, file)) as pieces:
            for pool in pooled(pieces, len(self.settings.fields), None if self.settings.limit > 0 else lambda *_: True):
                yield from self._rows(pool)
                if self.at_limit:
                    break
        yield from self.skipped

    def _listed(self) -> list[tuple[Batch, File]]:
        for choice in self.selection.missing:
            self.report.missing(choice.file, "This file does not exist")
        for choice in self.selection.unmatched:
            self.report.missing(choice.file, "This file was not accessible")
        return [(ONE_ROW, file) for file in self.selection.files]

    def _named_by_rows(self) -> tuple[Batch, list[tuple[Batch, File]]]:
        """All names come first: the step that sends them may still be writing the files."""
        s = self.settings
        batches = list(self.read(s.names_step or None))
        named = ((row, self.locate(self.variables.expand(name))) for row, name in names_in(batches, s.name_field))
        files = [(row if s.pass_through else ONE_ROW, file) for row, found in named for file in expanded(found)]
        return Batch.nulls(batches[0].fields, 1) if s.pass_through else ONE_ROW, files

    def _read(self, row: Batch, file: File) -> Iterator[Piece[Source]]:
        s, before = self.settings, self.counts.input
        self.log.basic(f"Opening file: {file}")
        self.counts.updated += 1
        if s.to_result:
            self.add_result_file(file, comment="File was read by an Text File input step")
        try:
            with closing(contents(file, s.packing, s.layout.header)) as streams:
                for origin, stream in streams:
                    yield from self._read_stream(stream, Source(row, file, origin))
        except (OSError, BadArchive) as error:
            if self.counts.input > before or not (s.errors.ignored and s.errors.skip_files):
                raise
            self.counts.updated -= 1
            self.skipped += self.report.skipped(file, describe(error))

    def _read_stream(self, stream: BinaryIO, source: Source) -> Iterator[Piece[Source]]:
        s, data, rows = self.settings, DataLines(self.settings.layout, self.counts.input, self.variables), 0
        lenient = system.switch("KETTLE_COMPATIBILITY_TEXT_FILE_INPUT_USE_LENIENT_ENCLOSURE_HANDLING")
        blocks = read_lines(
            stream, source.origin, s.encoding, self.signs, self.bad_bytes, self.joins_lines and not lenient
        )
        with closing(read_ahead(blocks)) as blocks:
            for lines in data.of(self._checked(block, source) for block in blocks):
                self.stop.check()
                if len(data.last_header) and len(lines) and rows < headers.FIRST_ROWS:
                    self._check_header(data.last_header, lines, rows, source)
                self.counts.input = data.counted
                yield source, lines, rows
                rows += len(lines)
        self.counts.input = data.counted

    def _checked(self, lines: Lines, source: Source) -> Lines:
        if self.settings.line_end.upper() == "DOS" and len(bare := lines.filter(pl.col("end").is_in(["\n", "\r"]))):
            raise KettleError(
                f"{source.origin}, line {bare['number'][0]}: the line does not end in CRLF, as the format DOS demands. "
                "Set the format to mixed."
            )
        return lines

    def _check_header(self, header: Lines, lines: Lines, before: int, source: Source) -> None:
        """Fail if the header and the first rows show that the file is not laid out as the step says."""
        s = self.settings
        line = header["text"].item()
        if not before and not s.is_fixed:
            problem = self._other_separator(line, lines) or self.names.moved(self._titles(line))
            if problem:
                raise KettleError(f"{source.origin}, line {header['number'][0]}: {problem}")
        is_ignored = s.errors.ignored and any(field.type != Type.STRING for field in self.fields)
        if is_ignored or s.layout.header_lines > 1:
            return  # the step has been told what to make of a title
        rows = map(self._titles, lines["text"].head(headers.FIRST_ROWS))
        found = self.names.real_header(self._titles(line), rows, before)
        if found is not None:
            problem = headers.title_above("Raise the number of header lines.")
            raise KettleError(f"{source.origin}, line {lines['number'][found]}: {problem}")

    def _other_separator(self, header: str, lines: Lines) -> str | None:
        s = self.settings
        if len(s.fields) < 2 or s.separator in header:
            return None
        first = lines["text"][0]
        has_names = all(each.name in header for each in s.fields)
        other = next((sign for sign in ",;|\t" if header.count(sign) == len(s.fields) - 1), "")
        if not (has_names or other):
            return None
        is_enclosed = bool(self.signs.enclosure) and first.startswith(self.signs.enclosure)
        is_like_header = has_names and other and not is_enclosed and first.count(other) >= header.count(other)
        if is_like_header or cell_counts(pl.Series([first]), self.signs).item() < len(s.fields):
            return f"the header [{header[:200]}] lacks the separator [{s.separator}]. Set the file's separator."
        return None

    def _titles(self, line: str) -> list[str]:
        if self.settings.is_fixed:
            return [line[each.position : each.position + each.length] for each in self.settings.fields]
        return rough_cells(line, self.signs)

    def _rows(self, pool: Pool[Source]) -> Iterator[Batch]:
        s, lines, texts = self.settings, pool.lines, self._cells(pool)
        values, failures = typed.convert(self.readers, texts)
        positions = pl.int_range(len(lines), eager=True)
        skips = s.errors.ignored and s.errors.skip_lines
        kept = positions.filter(~positions.is_in([failure.row for failure in failures])) if skips else positions
        misfits = self.bad_bytes.failures(self.fields, texts)
        if s.limit > 0 and len(last := kept.filter(lines["input"].gather(kept) >= s.limit)):
            kept, self.at_limit, self.counts.input = kept.filter(kept <= last[0]), True, lines["input"][last[0]]
            failures = [failure for failure in failures if failure.row <= last[0]]
            misfits = [failure for failure in misfits if failure.row <= last[0]]
        fatal = min(misfits if s.errors.ignored else misfits + failures, key=attrgetter("row"), default=None)
        kept = kept.filter(kept < fatal.row) if fatal else kept

        numbers = pool.row if s.number_by_file else positions + 1 + self.rows
        bad = typed.by_row(failures)
        batch = Batch.of([*values, *self.report.columns(bad, self.fields, texts, numbers)], len(lines))
        batch = batch if len(kept) == len(lines) else batch.take(kept)
        numbers = numbers.gather(kept) if s.number_by_file else numbers.head(len(kept))
        self.rows += len(kept)
        yield self._completed(batch, pool.sources, pool.source.gather(kept), numbers)
        if fatal:
            raise KettleError(pool.located(fatal))
        places = pl.DataFrame([pool.source.alias("source"), lines["number"]])[[each.row for each in failures]]
        for source, found in places.group_by("source").agg("number").iter_rows() if failures else ():
            self.report.bad_lines(pool.sources[source].file, found)

    def _cells(self, pool: Pool[Source]) -> list[pl.Series]:
        s, lines = self.settings, pool.lines
        if not s.is_fixed:
            if lines["text"].str.contains("\r", literal=True).any():
                lines = lines.with_columns(pl.col("text").str.replace_all("\r\n?", "\n"))
            return cells(lines, self.signs, len(s.fields))
        in_bytes = s.unit.lower() != "characters" and bool(s.encoding)
        texts = fixed_width.as_bytes(lines["text"], self.charset, self.bad_bytes) if in_bytes else lines["text"]

        def cell(field: TextField) -> pl.Series:
            if not in_bytes:
                return text.cut(texts, field.position, field.position + field.length)
            try:
                return fixed_width.by_bytes(texts, field.position, field.length, self.charset)
            except BadRows as bad:
                raise KettleError(pool.located(bad.failures[0]._replace(field=field.name))) from None

        return [cell(field) for field in s.fields]

    def _repeating(self, batch: Batch) -> list[Column]:
        columns = batch.columns
        for position, field in enumerate(self.settings.fields):
            if field.repeat and len(batch):
                filled = typed.repeat_down(columns[position], self.repeated.get(position))
                columns[position] = self.repeated[position] = filled
        return columns

    def _completed(self, batch: Batch, sources: Sequence[Source], source: pl.Series, numbers: pl.Series) -> Batch:
        """The rows between the fields that are passed through and those that are added."""
        s, files = self.settings, [each.file for each in sources]
        passed = Batch.concat([each.row for each in sources]) if sources[0].row.fields else ONE_ROW
        name = Batch.of([Column.of(Field(s.added_name, length=100), map(str, files))] * s.add_name)
        number = [Column(Field(s.added_number, Type.INTEGER, 10, 0), numbers)] * s.add_number
        before, named, after = (each.take(source).columns for each in (passed, name, Batch.of(s.file_fields.of(files))))
        return Batch.of([*before, *self._repeating(batch), *named, *number, *after], len(batch))


class OldTextFileInput(TextFileInput):
    ignored_injection_keys = (*TextFileInput.ignored_injection_keys, "FIELD_IGNORE")
    joins_lines = False
