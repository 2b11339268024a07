r"""Text file input: delimited or fixed-width files, with headers, filters and pages.

>>> write("in.txt", "id;name\n1;Ann\n1 row\n")
>>> layout = dict(separator=";", header=True, footer=True, fields=fields("id:Integer, name"))
>>> show(step("TextFileInput", file={"name": "in.txt"}, **layout))
id | name
1 | Ann
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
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
    Failure,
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
from pykitchen.formats.text.blocks import NO_LINES, Lines
from pykitchen.formats.text.compression import BadArchive, contents
from pykitchen.formats.text.lines import cells, read_lines
from pykitchen.formats.text.pooling import Piece, Pool, converted, pooled
from pykitchen.formats.text.signs import Signs, cell_counts, rough_cells
from pykitchen.toolkit.files.selection import Locating, Selection, expanded, names_in
from pykitchen.toolkit.text.text_errors import ErrorReport
from pykitchen.toolkit.text.text_layout import DataLines
from pykitchen.toolkit.text.text_settings import Settings, TextField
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


class Values(NamedTuple):
    texts: list[pl.Series]
    columns: list[Column]
    failures: list[Failure]


class TextFileInput(Locating, Step[Settings]):
    ignored_injection_keys: ClassVar[tuple[str, ...]] = (
        "BREAK_IN_ENCLOSURE",
        "WARNING_FILES_EXTENTION",
        "WARNING_FILES_TARGET_DIR",
    )
    error_code = "ERROR_CODE"
    joins_lines = True
    """Whether an enclosure may hold line breaks."""
    charset: str
    signs: Signs
    bad_bytes: BadBytes
    names: headers.FieldNames
    fields: Fields
    readers: list[Callable[[pl.Series], Column]]
    report: ErrorReport
    repeats: typed.Repeats
    selection: Selection
    """The files, unless rows name them."""
    skipped: list[Rejected]
    """The files that could not be opened."""
    rows = 0
    at_limit = False

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            reads_files=named(*settings.files.names, unknown=settings.names_from_step),
            writes_files=named(settings.errors.missing_folder, settings.errors.lines_folder),
            default_charset=not settings.encoding,
        )

    def start(self) -> None:
        settings = self.settings
        _, self.charset = charsets.without_mark(b"", settings.encoding)
        delimiting = Signs(settings.separator, settings.enclosure, settings.escape, any_separator=True).distinct()
        self.signs = Signs("") if settings.is_fixed else delimiting
        # Under the wrong charset, a filter with other letters would silently match nothing.
        self.bad_bytes = BadBytes(
            tolerant=all(each.wanted(self.variables).isascii() for each in settings.layout.filters)
        )
        self.names = headers.FieldNames(each.name for each in settings.fields)
        self.fields = Fields.of(
            each.field.but(lenient_date=settings.lenient, locale=settings.locale) for each in settings.fields
        )
        self.readers = [
            partial(parsed, field, null_if=each.null_if, if_null=each.if_null)
            for field, each in zip(self.fields, settings.fields, strict=True)
        ]
        self.report = ErrorReport(settings.errors, self)
        self.repeats = typed.Repeats(each.repeat for each in settings.fields)
        self.skipped = []
        if settings.is_fixed and (
            vague := [each.name for each in settings.fields if min(each.position, each.length) < 0]
        ):
            raise KettleError(f"The field [{vague[0]}] needs a position and a length")
        if not settings.names_from_step:
            self.selection = settings.files.select(locate=self.locate)
            if not settings.errors.ignored:
                self.selection.require()

    def run(self) -> Iterator[Output]:
        settings = self.settings
        layout, sources = self._named_by_rows() if settings.names_from_step else (ONE_ROW, self._listed())
        nothing = Pool.of([(Source(layout, None), NO_LINES.with_columns(input=0), 0)])
        yield from self._rows(nothing, self._values(nothing))
        fit = None if settings.limit > 0 else _any_fit  # with a limit, nothing is read ahead
        ahead = fit is not None and len(sources) == 1  # or a file behind a bad row would get into the result
        with (
            closing(self._read_all(sources)) as pieces,
            closing(converted(pooled(pieces, len(settings.fields), fit), self._values, ahead)) as read,
        ):
            for pool, values in read:
                yield from self._rows(pool, values)
                if self.at_limit:
                    break
        yield from self.skipped

    def _listed(self) -> list[tuple[Batch, File]]:
        self.report.lacking(self.selection)
        return [(ONE_ROW, file) for file in self.selection.files]

    def _named_by_rows(self) -> tuple[Batch, list[tuple[Batch, File]]]:
        """All names come first: the step that sends them may still be writing the files."""
        settings = self.settings
        batches = list(self.read(settings.names_step or None))
        files = []
        for row, name in names_in(batches, settings.name_field):
            passed = row if settings.pass_through else ONE_ROW
            files += [(passed, file) for file in expanded(self.locate(self.variables.expand(name)))]
        layout = Batch.nulls(batches[0].fields, 1) if settings.pass_through else ONE_ROW
        return layout, files

    def _read_all(self, sources: Iterable[tuple[Batch, File]]) -> Generator[Piece[Source], None, None]:
        for row, file in sources:
            yield from self._read(row, file)

    def _read(self, row: Batch, file: File) -> Iterator[Piece[Source]]:
        settings = self.settings
        before = self.counts.input
        self.log.basic(f"Opening file: {file}")
        self.counts.updated += 1
        if settings.to_result:
            self.add_result_file(file, comment="File was read by an Text File input step")
        try:
            with closing(contents(file, settings.packing, settings.layout.header)) as streams:
                for origin, stream in streams:
                    yield from self._read_stream(stream, Source(row, file, origin))
        except (OSError, BadArchive) as error:
            if self.counts.input > before or not (settings.errors.ignored and settings.errors.skip_files):
                raise
            self.counts.updated -= 1
            self.skipped += self.report.skipped(file, describe(error))

    def _read_stream(self, stream: BinaryIO, source: Source) -> Iterator[Piece[Source]]:
        settings = self.settings
        data = DataLines(self.settings.layout, self.counts.input, self.variables)
        rows = 0
        lenient = system.switch("KETTLE_COMPATIBILITY_TEXT_FILE_INPUT_USE_LENIENT_ENCLOSURE_HANDLING")
        joins = self.joins_lines and not lenient
        blocks = read_lines(stream, source.origin, settings.encoding, self.signs, self.bad_bytes, joins)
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
        if self.settings.line_end.upper() != "DOS":
            return lines
        bare = lines.filter(pl.col("end").is_in(["\n", "\r"]))
        if len(bare):
            raise KettleError(
                f"{source.origin}, line {bare['number'][0]}: the line does not end in CRLF, as the format DOS demands. "
                "Set the format to mixed."
            )
        return lines

    def _check_header(self, header: Lines, lines: Lines, before: int, source: Source) -> None:
        """Fail if the header and the first rows show that the file is not laid out as the step says."""
        settings = self.settings
        line = header["text"].item()
        if not before and not settings.is_fixed:
            problem = self._other_separator(line, lines) or self.names.moved(self._titles(line))
            if problem:
                raise KettleError(f"{source.origin}, line {header['number'][0]}: {problem}")
        is_ignored = settings.errors.ignored and any(field.type != Type.STRING for field in self.fields)
        if is_ignored or settings.layout.header_lines > 1:
            return  # the step has been told what to make of a title
        rows = map(self._titles, lines["text"].head(headers.FIRST_ROWS))
        found = self.names.real_header(self._titles(line), rows, before)
        if found is not None:
            problem = headers.title_above("Raise the number of header lines.")
            raise KettleError(f"{source.origin}, line {lines['number'][found]}: {problem}")

    def _other_separator(self, header: str, lines: Lines) -> str | None:
        settings = self.settings
        if len(settings.fields) < 2 or settings.separator in header:
            return None
        first = lines["text"][0]
        has_names = all(each.name in header for each in settings.fields)
        other = next((sign for sign in ",;|\t" if header.count(sign) == len(settings.fields) - 1), "")
        if not (has_names or other):
            return None
        is_enclosed = bool(self.signs.enclosure) and first.startswith(self.signs.enclosure)
        is_like_header = has_names and other and not is_enclosed and first.count(other) >= header.count(other)
        if is_like_header or cell_counts(pl.Series([first]), self.signs).item() < len(settings.fields):
            return f"the header [{header[:200]}] lacks the separator [{settings.separator}]. Set the file's separator."
        return None

    def _titles(self, line: str) -> list[str]:
        if self.settings.is_fixed:
            return [line[each.position : each.position + each.length] for each in self.settings.fields]
        return rough_cells(line, self.signs)

    def _values(self, pool: Pool[Source]) -> Values:
        texts = self._cells(pool)
        pairs = zip(self.fields, self.settings.fields, strict=True)
        kinds = ((field.form, each.null_if, each.if_null) for field, each in pairs)
        return Values(texts, *typed.convert_alike(self.fields, self.readers, kinds, texts))

    def _rows(self, pool: Pool[Source], read: Values) -> Iterator[Batch]:
        settings = self.settings
        lines = pool.lines
        texts, values, failures = read
        misfits = self.bad_bytes.failures(self.fields, texts)
        positions = pl.int_range(len(lines), eager=True)
        kept = positions
        if settings.errors.ignored and settings.errors.skip_lines:
            kept = kept.filter(~kept.is_in([failure.row for failure in failures]))
        last = self._row_at_limit(lines, kept)
        if last is not None:
            self.at_limit = True
            self.counts.input = lines["input"][last]
            kept = kept.filter(kept <= last)
            failures = [failure for failure in failures if failure.row <= last]
            misfits = [failure for failure in misfits if failure.row <= last]
        fatal = min(misfits if settings.errors.ignored else misfits + failures, key=attrgetter("row"), default=None)
        if fatal:
            kept = kept.filter(kept < fatal.row)

        numbers = pool.row if settings.number_by_file else positions + 1 + self.rows
        notes = self.report.columns(typed.by_row(failures), self.fields, texts, numbers)
        batch = Batch.of([*values, *notes], len(lines))
        if len(kept) < len(lines):
            batch = batch.take(kept)
        numbers = numbers.gather(kept) if settings.number_by_file else numbers.head(len(kept))
        self.rows += len(kept)
        yield self.used_later.of(self._completed(batch, pool.sources, pool.source.gather(kept), numbers))
        if fatal:
            raise KettleError(pool.located(fatal))
        if failures:
            self._report_lines(pool, failures)

    def _row_at_limit(self, lines: Lines, kept: pl.Series) -> int | None:
        """The first of the kept rows with which the limit is reached."""
        if self.settings.limit <= 0:
            return None
        reached = kept.filter(lines["input"].gather(kept) >= self.settings.limit)
        return reached[0] if len(reached) else None

    def _report_lines(self, pool: Pool[Source], failures: list[Failure]) -> None:
        places = pl.DataFrame({"source": pool.source, "number": pool.lines["number"]})
        bad = places[[failure.row for failure in failures]]
        for source, numbers in bad.group_by("source").agg("number").iter_rows():
            self.report.bad_lines(pool.sources[source].file, numbers)

    def _cells(self, pool: Pool[Source]) -> list[pl.Series]:
        settings = self.settings
        lines = pool.lines
        if not settings.is_fixed:
            if lines["text"].str.contains("\r", literal=True).any():
                lines = lines.with_columns(pl.col("text").str.replace_all("\r\n?", "\n"))
            columns = typed.worth_reading(self.fields, range(len(self.fields)), self.used_later, self.bad_bytes)
            return cells(lines, self.signs, columns)
        if settings.unit.lower() == "characters" or not settings.encoding:
            return fixed_width.by_characters(lines["text"], ((each.position, each.length) for each in settings.fields))
        texts = fixed_width.as_bytes(lines["text"], self.charset, self.bad_bytes)

        def cell(field: TextField) -> pl.Series:
            try:
                return fixed_width.by_bytes(texts, field.position, field.length, self.charset)
            except BadRows as bad:
                raise KettleError(pool.located(bad.failures[0]._replace(field=field.name))) from None

        return [cell(field) for field in settings.fields]

    def _completed(self, batch: Batch, sources: Sequence[Source], source: pl.Series, numbers: pl.Series) -> Batch:
        """The rows between the fields that are passed through and those that are added.

        source: for each row, its position in `sources`.
        """
        settings = self.settings
        files = [each.file for each in sources]
        columns = []
        if sources[0].row.fields:
            columns += Batch.concat([each.row for each in sources]).take(source).columns
        columns += self.repeats.filled(batch.columns)
        if settings.add_name:
            names = Column.of(Field(settings.added_name, length=100), map(str, files))
            columns += Batch.of([names]).take(source).columns
        if settings.add_number:
            columns.append(Column(Field(settings.added_number, Type.INTEGER, 10, 0), numbers))
        columns += Batch.of(settings.file_fields.of(files)).take(source).columns
        return Batch.of(columns, len(batch))


class OldTextFileInput(TextFileInput):
    ignored_injection_keys = (*TextFileInput.ignored_injection_keys, "FIELD_IGNORE")
    joins_lines = False


def _any_fit(one: Source, other: Source) -> bool:
    return True
