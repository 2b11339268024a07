"""The base of input steps that take rows out of documents: files, addresses, or the texts of a field."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple, TypeVar

import polars as pl

from pykitchen.api import (
    BadRows,
    Batch,
    Column,
    Effects,
    Failure,
    Field,
    File,
    Keeps,
    KettleError,
    Output,
    Rejected,
    Step,
    Tags,
    Type,
    locate,
    named,
    tag,
)
from pykitchen.core.errors import describe
from pykitchen.formats.text import typed
from pykitchen.formats.text.pooling import ENOUGH_LINES, LONGEST_WAIT_SECONDS
from pykitchen.formats.text.typed import InputField
from pykitchen.toolkit.files.selection import FileFields, FileList
from pykitchen.values import sizes
from pykitchen.values.batch import ONE_ROW
from pykitchen.values.python import flattened

Source = File | str | None
"""A file, or the document itself."""
Sources = Sequence[Source] | pl.Series
"""The documents of a field stay in their column."""
Values = Sequence[Any] | pl.Series
"""The cells of one field."""


class DocumentField(InputField):
    name: str = tag("name", "The field's name.", variables=True, inject="FIELD_NAME")


class RepeatableField(DocumentField):
    repeat: bool = tag("repeat", "Null takes the value of the row before.", default=True, inject="FIELD_REPEAT")


class DocumentTags(Tags):
    files: FileList = tag("file", "The files.")
    in_field: bool = tag("IsInFields", "Incoming rows give the documents.", inject="SOURCE_IN_FIELD")
    source: str = tag("valueField|XmlField|YamlField", "The field that does.", inject="SOURCE_FIELD_NAME")
    is_file: bool = tag("IsAFile", "It holds a file's name.", inject="SOURCE_FIELD_IS_FILENAME")
    is_url: bool = tag("readurl", "It holds an address.", inject="READ_SOURCE_AS_URL")
    skip_empty: bool = tag("IsIgnoreEmptyFile", "An empty file is no error.", inject="IGNORE_EMPTY_FILE")
    allow_no_file: bool = tag("doNotFailIfNoFile", "Nor is it to find no file.", inject="DO_NOT_FAIL_IF_NO_FILE")
    to_result: bool = tag("addresultfile", "Add the files to the result.", inject="ADD_RESULT_FILE")
    fields: tuple[DocumentField, ...] = tag("fields/field", "The fields to add.")
    limit: int = tag("limit", "Stop after this many rows.", inject="ROW_LIMIT")
    add_name: bool = tag("include", "Add the file's name.", inject="FILE_NAME_OUTPUT")
    added_name: str = tag("include_field", "The field for it.", variables=True, inject="FILE_NAME_FIELDNAME")
    add_number: bool = tag("rownum", "Add the row's number.", inject="ROW_NUMBER_OUTPUT")
    added_number: str = tag("rownum_field", "The field for it.", variables=True, inject="ROW_NUMBER_FIELDNAME")
    file_fields: FileFields = tag(".", "Fields that describe the file.")


class Cells(NamedTuple):
    """Rows as they were found."""

    documents: list[int]
    """For each row, the position of its document."""
    columns: Sequence[Values]
    size: int = 0
    """About how long their texts are."""


D = TypeVar("D", bound=DocumentTags)


class DocumentInput(Step[D]):
    rejects_documents: ClassVar[bool] = True
    """The error hop takes incoming rows. Otherwise it takes rows with a bad value, and a bad document is fatal."""
    _given: int
    """The rows that have been passed on."""
    _repeats: typed.Repeats

    @staticmethod
    def effects(settings: D) -> Effects:
        if settings.in_field:
            repeats = any(isinstance(each, RepeatableField) and each.repeat for each in settings.fields)
            keeps = Keeps.STATE if repeats or settings.add_number or settings.limit > 0 else Keeps.NOTHING
            return Effects(reads_files=named(unknown=settings.is_file or settings.is_url), keeps=keeps)
        return Effects(reads_files=settings.files.names)

    def cells(self, source: Source) -> Iterator[Sequence[Sequence[Any]]]:
        """What one document gives, in pieces that have a list for each field."""
        raise NotImplementedError

    def column(self, field: DocumentField, cells: Values) -> Column:
        """Cells as the values of a field. Raises `BadRows`."""
        raise NotImplementedError

    def extract(self, sources: Sources) -> Iterator[Cells | Failure]:
        """What the documents give, in their order. A step that can take several at once overrides this."""
        for position, source in enumerate(sources):
            try:
                for columns in self.cells(source):
                    yield Cells([position] * len(columns[0]), columns, sizes.weight(columns))
            except (KettleError, OSError) as error:
                yield Failure(position, describe(error))

    def count(self, rows: int) -> None:
        self.counts.input += rows

    def passed_on(self, rows: Batch) -> Batch:
        return rows

    def opened(self, file: File) -> bool:
        """Note that a file is read. False if it is empty and may be."""
        if self.settings.to_result:
            self.add_result_file(file, comment="File was read by an input step")
        if not self.settings.skip_empty:
            return True
        status = file.status()
        return status is None or status.size > 0

    def run(self) -> Iterator[Output]:
        settings = self.settings
        self._given = 0
        self._repeats = typed.Repeats(isinstance(each, RepeatableField) and each.repeat for each in settings.fields)
        for rows in self.read() if settings.in_field else [ONE_ROW]:
            nothing = [Column.of(each.field, []) for each in settings.fields]
            if not self._given and (len(rows) or rows.fields):
                yield self._batch(rows, [], [], nothing)
            sources = self._sources(rows) if len(rows) else []
            if self._gathers_failures:
                yield from self._good_then_bad(rows, sources)
                continue
            for found in self._pooled(self.extract(sources)):
                self.stop.check()
                if isinstance(found, Failure):
                    yield self._rejected(rows, found)
                else:
                    yield from self._converted(rows, sources, found)
                if 0 < settings.limit <= self._given:
                    return

    @property
    def _gathers_failures(self) -> bool:
        """Whether incoming rows are rejected, and neither that nor a limit can end the step."""
        rejects_rows = self.settings.in_field and self.rejects_documents and self.copy.has_error_hop
        return rejects_rows and self.copy.error_limits.are_none and self.settings.limit <= 0

    def _good_then_bad(self, rows: Batch, sources: Sources) -> Iterator[Output]:
        """A batch for each failure would cost more than the documents."""
        refused: list[Failure] = []

        def readable() -> Iterator[Cells]:
            for piece in self.extract(sources):
                if isinstance(piece, Failure):
                    refused.extend(self._rejected(rows, piece).failures)
                else:
                    yield piece

        for found in self._pooled(readable()):
            assert isinstance(found, Cells)
            columns, failures = self._columns(found)
            for row, failure in sorted(failures.items()):
                refused += self._bad(rows, sources, found.documents[row], columns, failure).failures
            if failures:
                good = [row for row in range(len(found.documents)) if row not in failures]
                columns = [Column(column.field, column.stored.gather(good)) for column in columns]
                found = found._replace(documents=[found.documents[row] for row in good])
            yield from self._good(rows, sources, found, columns, range(len(found.documents)))
        if refused:
            yield Rejected(rows, sorted(refused, key=attrgetter("row")))

    def _sources(self, rows: Batch) -> Sources:
        settings = self.settings
        if not settings.in_field:
            return settings.files.select().require() if settings.allow_no_file else settings.files.at_least_one()
        texts = rows[settings.source].texts()
        if settings.is_file or settings.is_url:
            return [name and locate(self.variables.expand(name)) for name in texts.to_list()]
        return texts

    def _pooled(self, pieces: Iterable[Cells | Failure]) -> Iterator[Cells | Failure]:
        """Small documents are converted together."""
        held: list[Cells] = []
        count = 0
        size = 0
        since = time.monotonic()
        enough = min(4 * ENOUGH_LINES, self.settings.limit if self.settings.limit > 0 else self.batch_rows)
        for piece in pieces:
            self.stop.check()
            if isinstance(piece, Cells):
                held.append(piece)
                count += len(piece.documents)
                size += piece.size
                if count < enough and size < sizes.GATHERED_BYTES and time.monotonic() - since < LONGEST_WAIT_SECONDS:
                    continue
            if count:
                yield _together(held)
            held = []
            count = 0
            size = 0
            since = time.monotonic()
            if isinstance(piece, Failure):
                yield piece
        if count:
            yield _together(held)

    def _rejected(self, rows: Batch, failure: Failure) -> Rejected:
        if self.settings.in_field and (self.rejects_documents or not self.copy.has_error_hop):
            return Rejected(rows, [failure._replace(field=failure.field or self.settings.source)])
        if not (self.rejects_documents and self.copy.has_error_hop):
            raise KettleError(failure.message)
        return Rejected(rows, [failure._replace(row=0)])

    def _converted(self, rows: Batch, sources: Sources, found: Cells) -> Iterator[Output]:
        """The good rows, with each bad one rejected in its place between them."""
        columns, failures = self._columns(found)
        start = 0
        for row, failure in sorted(failures.items()):
            yield from self._good(rows, sources, found, columns, range(start, row))
            if 0 < self.settings.limit <= self._given:
                return
            yield self._bad(rows, sources, found.documents[row], columns, failure)
            start = row + 1
        yield from self._good(rows, sources, found, columns, range(start, len(found.documents)))

    def _good(self, rows: Batch, sources: Sources, found: Cells, columns: list[Column], span: range) -> Iterator[Batch]:
        limit = self.settings.limit
        count = min(len(span), limit - self._given) if limit > 0 else len(span)
        values = [Column(column.field, column.stored.slice(span.start, count)) for column in columns]
        documents = found.documents[span.start : span.start + count]
        yield self._batch(rows, sources, documents, self._repeats.filled(values))
        self._given += count
        self.count(count)

    def _bad(self, rows: Batch, sources: Sources, document: int, columns: list[Column], failure: Failure) -> Rejected:
        """The row that named the document, or else the bad row itself, with the values before the bad one."""
        source = sources[document]
        origin = source if isinstance(source, File) else "The document"
        message = f"{origin}, field [{failure.field}]: {failure.message}"
        if self.rejects_documents or not self.copy.has_error_hop:
            return self._rejected(rows, Failure(document, message))
        bad = [field.name for field in self.settings.fields].index(failure.field or "")
        values = [Column(column.field, column.stored.slice(failure.row, 1)) for column in columns[:bad]]
        nulls = [Column(column.field, column.stored.clear(1)) for column in columns[bad:]]
        return Rejected(self._batch(rows, sources, [document], values + nulls), [Failure(0, message)])

    def _columns(self, found: Cells) -> tuple[list[Column], dict[int, Failure]]:
        """The columns with null for each bad value, and the first failure of each row that has one."""
        columns = []
        failures: dict[int, Failure] = {}
        for field, cells in zip(self.settings.fields, found.columns, strict=False):
            while True:
                try:
                    columns.append(self.column(field, cells))
                    break
                except BadRows as bad:
                    cells = list(cells)
                    for failure in bad.failures:
                        failures.setdefault(failure.row, failure._replace(field=field.name))
                        cells[failure.row] = None
        return columns, failures

    def _batch(self, rows: Batch, sources: Sources, documents: list[int], columns: list[Column]) -> Batch:
        settings = self.settings
        positions = pl.Series(documents, dtype=pl.UInt32)
        first = documents[0] if documents else 0
        end = documents[-1] + 1 if documents else 0
        named = [None] * (end - first) if isinstance(sources, pl.Series) else sources[first:end]
        files = [source if isinstance(source, File) else None for source in named]

        def spread(column: Column) -> Column:
            """A value for each file becomes one for each row."""
            return Column(column.field, column.stored.gather(positions - first))

        added = list(columns)
        if settings.add_name:
            names = (file and str(file) for file in files)
            added.append(spread(Column.of(Field(settings.added_name, length=250), names)))
        if settings.add_number:
            numbers = pl.int_range(len(documents), eager=True) + (self._given + 1)
            added.append(Column(Field(settings.added_number, Type.INTEGER, 10, 0), numbers))
        batch = self.passed_on(rows).take(positions).add(*added, *map(spread, settings.file_fields.of(files)))
        return self.used_later.of(batch)


def _together(pieces: Sequence[Cells]) -> Cells:
    documents = flattened(piece.documents for piece in pieces)
    by_field = zip(*(piece.columns for piece in pieces), strict=True)
    return Cells(documents, list(map(_joined, by_field)))


def _joined(parts: Sequence[Values]) -> Values:
    series = [part for part in parts if isinstance(part, pl.Series)]
    if len(series) == len(parts) and len({part.dtype for part in series}) == 1:
        return pl.concat(series, rechunk=True)
    return list(chain.from_iterable(parts))
