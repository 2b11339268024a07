"""The base of the steps that read CSV files."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from operator import attrgetter
from typing import ClassVar, NamedTuple, TypeVar

import polars as pl

from pykitchen import storage
from pykitchen.api import (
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
    Tags,
    Type,
    differences,
    named,
    read_ahead,
    tag,
)
from pykitchen.core.log import Level
from pykitchen.formats.text import headers, typed
from pykitchen.formats.text.blocks import NO_LINES, Lines
from pykitchen.formats.text.compression import Compression, contents
from pykitchen.formats.text.lines import BLOCK_BYTES, cells, read_lines, rejoined, without_empty
from pykitchen.formats.text.pooling import Piece, Pool, converted, pooled
from pykitchen.formats.text.signs import Signs, cell_counts, has_stray_enclosure, rough_cells, split
from pykitchen.toolkit.files.selection import Locating, names_in
from pykitchen.values import text
from pykitchen.values.bad_bytes import BadBytes

LONGEST_REJOINED = 128 << 20
"""The characters of a row that goes on in further lines, without an enclosure, for lack of fields."""


class CsvSettings(Tags):
    no_effect = ("buffer_size", "format")

    name: str = tag("filename", "The file, if no hop leads here.", variables=True, inject="FILENAME")
    name_field: str = tag("filename_field", "Incoming field that names files.", variables=True, inject="FILENAME_FIELD")
    add_name: bool = tag(
        "include_filename", "Add that field to the rows.", inject="INCLUDE_FILENAME|INCLUDING_FILENAMES"
    )
    number_field: str = tag(
        "rownum_field", "Field for the row's number in its file.", inject="ROW_NUM_FIELD|ROW_NUMBER_FIELD"
    )
    separator: str = tag("separator", "Between fields.", variables=True, inject="DELIMITER")
    enclosure: str = tag("enclosure", "Around text that holds a separator.", variables=True, inject="ENCLOSURE")
    header: bool = tag("header", "The first line names the fields.", inject="HEADER_PRESENT")
    lazy: bool = tag("lazy_conversion", "Convert values only where they are used.", inject="LAZY_CONVERSION")
    parallel: bool = tag("parallel", "The step's copies share the rows.", inject="PARALLEL|RUN_IN_PARALLEL")
    to_result: bool = tag(
        "add_filename_result", "Add the files to the result.", inject="ADD_FILENAME_RESULT|ADD_FILES_TO_RESULT"
    )
    encoding: str = tag("encoding", "The charset; blank for the default.", variables=True, inject="ENCODING")
    fields: tuple[typed.InputField, ...] = tag("fields/field", "The fields to read.")

    def validate(self) -> None:
        storage.check(self.name)


class Source(NamedTuple):
    name: str
    columns: Sequence[int | None]
    """The file's column for each field."""

    def __str__(self) -> str:
        return self.name


class Header(NamedTuple):
    text: str
    """Empty if there is none, or before it has been read."""
    width: int
    """How many columns the file has."""
    columns: Sequence[int | None]
    """The file's column for each field."""


S = TypeVar("S", bound=CsvSettings)


class CsvReading(Locating, Step[S]):
    error_code: ClassVar[str | None] = "CSVINPUT001"
    compression = Compression.NONE
    by_name = True
    """Whether a header's names decide which column a field reads."""
    breaks = False
    """Whether a line with too few fields goes on in the next."""
    signs: Signs
    bad_bytes: BadBytes
    names: headers.FieldNames
    fields: list[Field]
    known_headers: dict[str, Header]
    """Those that have been met, by their text."""
    total_bytes = 0
    """Of all files, if the copies share them."""
    offset = 0
    """How many of those have been dealt."""

    @staticmethod
    def effects(settings: S) -> Effects:
        return Effects(
            reads_files=named(settings.name) + named(unknown=bool(settings.name_field)),
            default_charset=not settings.encoding,
        )

    def start(self) -> None:
        settings = self.settings
        if not settings.name and not self.copy.has_input:
            raise KettleError("No file is named, and no hop brings file names")
        text.charset(settings.encoding)
        self.signs = Signs(settings.separator, settings.enclosure, any_separator=len(settings.fields) > 1).distinct()
        self.bad_bytes = BadBytes()
        self.names = headers.FieldNames(each.name for each in settings.fields)
        self.fields = [each.stored_field(settings.encoding, settings.lazy) for each in settings.fields]
        self.known_headers = {}

    def run(self) -> Iterator[Output]:
        settings = self.settings
        nothing = Pool.of([(Source("", range(len(self.fields))), NO_LINES, 0)])
        yield from self._rows(nothing, *self._values(nothing))
        names = (
            [name for _, name in names_in(self.read(), settings.name_field)] if self.copy.has_input else [settings.name]
        )
        files = [self.locate(name) for name in names]
        if settings.parallel:
            self.total_bytes = sum(status.size for file in files if (status := file.status()))
        with closing(self._read_all(names, files)) as pieces:
            pools = pooled(pieces, len(self.fields), lambda one, other: one.columns == other.columns)
            ahead = len(files) == 1  # or a file behind a bad row would get into the result
            with closing(converted(pools, self._values, ahead)) as read:
                for pool, (values, failures) in read:
                    yield from self._rows(pool, values, failures)

    def _read_all(self, names: list[str], files: list[File]) -> Generator[Piece[Source], None, None]:
        settings = self.settings
        for name, file in zip(names, files, strict=True):
            with closing(contents(file, self.compression)) as streams:
                _, stream = next(streams)
                if settings.to_result:
                    self.add_result_file(file, comment="File was read by a Csv input step")
                if settings.header and not (settings.parallel and self.copy.number):
                    self.counts.input += 1
                with closing(
                    read_ahead(read_lines(stream, file, settings.encoding, self.signs, self.bad_bytes))
                ) as blocks:
                    yield from self._pieces(name, file, blocks)

    def _pieces(self, name: str, file: File, blocks: Iterable[Lines]) -> Iterator[Piece[Source]]:
        """This copy's data lines of one file."""
        header = Header("", len(self.fields), range(len(self.fields)))
        checked = 0  # lines, against the header
        held = NO_LINES  # the start of a row that still lacks fields
        rows = 0
        for lines in blocks:
            if self.settings.header and not header.text and len(line := without_empty(lines).head(1)):
                header = self._header(line, file)
                self._share(line)  # its bytes count too
                lines = lines.slice(lines["number"].search_sorted(line["number"][0]) + 1)
            if header.text and checked < headers.FIRST_ROWS:
                self._check_header(header, lines, checked, file)
                checked += len(lines)
            if self.breaks:
                lines, held = rejoined(pl.concat([held, lines]) if len(held) else lines, self.signs, header.width)
                if len(held) and len(held["text"].item()) > LONGEST_REJOINED:
                    raise KettleError(f"{file}, line {held['number'][0]}: the row never gets its {header.width} fields")
            lines = _with_data(self._share(lines), header.width)
            self.stop.check()
            yield Source(name, header.columns), lines, rows
            rows += len(lines)
        yield Source(name, header.columns), self._share(held), rows

    def _header(self, line: Lines, file: File) -> Header:
        written = line["text"].item()
        if written not in self.known_headers:
            self.known_headers[written] = Header(written, *self._columns(line, file))
        return self.known_headers[written]

    def _columns(self, header: Lines, file: File) -> tuple[int, Sequence[int | None]]:
        """How many columns the file has, and the one for each field: of its name, or else the first that is left."""
        width = cell_counts(header["text"], self.signs).item()
        wanted = [field.name for field in self.fields]
        written = [cell.item() or "" for cell in split(header["text"], self.signs, range(width))]
        titles = [self.bad_bytes.as_in_java(title).strip() for title in written]
        if width == 1 and len(wanted) > 1 and titles[0] not in wanted:
            raise KettleError(
                f"{file}, line {header['number'][0]}: the header [{titles[0][:200]}] lacks the separator "
                f"[{self.signs.separator}], but the step reads {len(wanted)} fields. "
                "Set the file's separator, or remove what stands above its header."
            )
        return width, _by_name(wanted, titles) if self.by_name else range(len(wanted))

    def _check_header(self, header: Header, lines: Lines, before: int, file: File) -> None:
        """Fail if the header and the first rows show that the file is not laid out as the step says."""
        columns = header.columns
        titles = rough_cells(header.text, self.signs)
        if not self.by_name and (problem := self.names.moved(titles)):
            raise KettleError(f"{file}: {problem}")
        if self.names.stand_in(titles):
            return
        first = lines.head(headers.FIRST_ROWS)
        rows = [rough_cells(line, self.signs) for line in first["text"]]
        found = self.names.real_header(titles, rows, before)
        converts = any(field.type != Type.STRING and not field.lazy for field in self.fields)
        is_rejected = converts and self.copy.has_error_hop
        if found is not None and (None in columns or not is_rejected):
            problem = headers.title_above("Remove it, or use Text file input, which can skip several header lines.")
            raise KettleError(f"{file}, line {first['number'][found]}: {problem}")
        if None in columns and rows and not before and any(rows[0][len(titles) :]):
            raise KettleError(
                f"{file}, line {first['number'][0]}: the row has more columns than the header [{header.text[:200]}], "
                f"so the field [{self.fields[columns.index(None)].name}] would stay empty. Is a title above the header?"
            )

    def _share(self, lines: Lines) -> Lines:
        """The lines that start in this copy's part of the bytes. Of an archive, parts are dealt in turn."""
        if not self.settings.parallel or self.copy.count == 1:
            return lines
        sizes = (lines["text"].str.len_bytes() + lines["end"].str.len_bytes()).cast(pl.Int64)
        starts = self.offset + sizes.cum_sum() - sizes
        self.offset += int(sizes.sum())
        if self.compression == Compression.NONE:
            owners = (starts * self.copy.count // max(self.total_bytes, 1)).clip(0, self.copy.count - 1)
        else:
            owners = starts // BLOCK_BYTES % self.copy.count
        return lines.filter(owners == self.copy.number)

    def _rows(self, pool: Pool[Source], values: list[Column], failures: list[Failure]) -> Iterator[Output]:
        if self.log.level >= Level.Detailed and has_stray_enclosure(pool.lines["text"], self.signs):
            self.log.detailed(f"{differences.ON_PURPOSE}an enclosure that does not enclose a whole field is data")
        count = len(pool.lines)
        batch = self.used_later.of(Batch.of([*values, *self._added(pool)], count))
        if failures and not self.copy.has_error_hop:
            self.counts.input += failures[0].row + 1
            yield batch.slice(0, failures[0].row)
            raise KettleError(pool.located(failures[0]))
        self.counts.input += count
        if not failures:
            yield batch
            return
        bad_rows = typed.by_row(failures)
        yield batch.filter(~pl.int_range(count, eager=True).is_in(list(bad_rows)))
        yield Rejected(batch, [_as_one(each, batch.fields, pool) for each in bad_rows.values()])

    def _values(self, pool: Pool[Source]) -> tuple[list[Column], list[Failure]]:
        columns = typed.worth_reading(self.fields, pool.sources[0].columns, self.used_later, self.bad_bytes)
        texts = cells(pool.lines, self.signs, columns)
        values, failures = typed.parse(self.fields, texts)
        if self.bad_bytes.met:
            misfits = self.bad_bytes.failures(self.fields, texts)
            failures = sorted(misfits + failures, key=attrgetter("row"))
        return values, failures

    def _added(self, pool: Pool[Source]) -> Iterator[Column]:
        settings = self.settings
        if settings.add_name and settings.name_field:
            names = pl.Series([each.name for each in pool.sources])
            yield Column(Field(settings.name_field), names.gather(pool.source))
        if settings.number_field:
            yield Column(Field(settings.number_field, Type.INTEGER, 10, 0), pool.row)


def _with_data(lines: Lines, width: int) -> Lines:
    """In a file of one column, an empty line is a null. Behind a bare LF, Kettle drops it all the same."""
    if width != 1:
        return without_empty(lines)
    return lines.filter((pl.col("text") != "") | (pl.col("end") == "\r\n"))


def _by_name(names: list[str], titles: list[str]) -> list[int | None]:
    """For each field, the column of its name, or else the first that is left."""
    found: dict[int, int] = {}
    for column, title in enumerate(titles):
        for field, name in enumerate(names):
            if field not in found and _bare(name) == title:
                found[field] = column
                break
    left = (column for column in range(len(titles)) if column not in found.values())
    return [found[field] if field in found else next(left, None) for field in range(len(names))]


def _bare(name: str) -> str:
    """Spoon's "Get fields" leaves a byte order mark in the first name."""
    return name.removeprefix("\ufeff").removeprefix("ï»¿")


def _as_one(failures: list[Failure], fields: Fields, pool: Pool[Source]) -> Failure:
    """Where other steps give the fields' names to the error hop, Kettle's CSV input gives their types."""
    message = ", ".join(map(pool.located, failures))
    types = ", ".join(f"{typed.type_text(fields.named(failure.field or ''))}<binary-string>" for failure in failures)
    return Failure(failures[0].row, message, types, errors=len(failures))
