"""CSV file input and its gzip variant."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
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
    named,
    read_ahead,
    tag,
)
from pykitchen.formats.text import headers, typed
from pykitchen.formats.text.compression import Compression, contents
from pykitchen.formats.text.lines import (
    BLOCK_BYTES,
    LONGEST_LINE_BYTES,
    NO_LINES,
    Lines,
    cells,
    read_lines,
    without_empty,
)
from pykitchen.formats.text.pooling import Piece, Pool, pooled
from pykitchen.formats.text.signs import Signs, cell_counts, rough_cells, split
from pykitchen.toolkit.files.selection import Locating, names_in
from pykitchen.values import text
from pykitchen.values.bad_bytes import BadBytes


class GzipSettings(Tags):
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


class Settings(GzipSettings):
    breaks: bool | None = tag("newline_possible", "A line with too few fields goes on.", inject="NEWLINE_POSSIBLE")


class Source(NamedTuple):
    name: str
    columns: Sequence[int | None]
    """The file's column for each field."""

    def __str__(self) -> str:
        return self.name


S = TypeVar("S", bound=GzipSettings)


class CsvReading(Locating, Step[S]):
    error_code: ClassVar[str | None] = "CSVINPUT001"
    compression = Compression.NONE
    by_name = True
    """Whether a header's names decide which column a field reads."""
    breaks = False

    def start(self) -> None:
        s = self.settings
        if not s.name and not self.copy.has_input:
            raise KettleError("No file is named, and no hop brings file names")
        text.charset(s.encoding)
        self.signs = Signs(s.separator, s.enclosure, any_separator=len(s.fields) > 1).distinct()
        self.bad_bytes = BadBytes()
        self.names = headers.FieldNames(each.name for each in s.fields)
        self.fields = [each.stored_field(s.encoding, s.lazy) for each in s.fields]
        self.offset = 0
        self.headers: dict[str, tuple[int, Sequence[int | None]]] = {}

    def run(self) -> Iterator[Output]:
        s = self.settings
        yield from self._rows(Pool.of([(Source("", range(len(self.fields))), NO_LINES, 0)]))
        names = [name for _, name in names_in(self.read(), s.name_field)] if self.copy.has_input else [s.name]
        files = [self.locate(name) for name in names]
        self.total_bytes = sum(status.size for file in files if s.parallel and (status := file.status()))
        pieces = (piece for name, file in zip(names, files, strict=True) for piece in self._read(name, file))
        with closing(pieces):
            for pool in pooled(pieces, len(self.fields), lambda one, other: one.columns == other.columns):
                yield from self._rows(pool)

    def _read(self, name: str, file: File) -> Iterator[Piece[Source]]:
        s = self.settings
        with closing(contents(file, self.compression)) as streams, ExitStack() as reading:
            _, stream = next(streams)
            if s.to_result:
                self.add_result_file(file, comment="File was read by a Csv input step")
            self.counts.input += s.header and not (s.parallel and self.copy.number)
            columns: Sequence[int | None] = range(len(self.fields))
            width, header_due, held, rows = len(columns), s.header, NO_LINES, 0
            titles, seen = "", 0
            blocks = read_ahead(read_lines(stream, file, s.encoding, self.signs, self.bad_bytes))
            for lines in reading.enter_context(closing(blocks)):
                if header_due and len(header := without_empty(lines).head(1)):
                    titles = header["text"].item()
                    width, columns = self.headers[titles] = self.headers.get(titles) or self._columns(header, file)
                    self._share(header)
                    lines, header_due = lines.slice(lines["number"].search_sorted(header["number"][0]) + 1), False
                if titles and seen < headers.FIRST_ROWS:
                    self._check_header(titles, columns, lines, seen, file)
                    seen += len(lines)
                if self.breaks:
                    lines, held = _rejoined(pl.concat([held, lines]) if len(held) else lines, self.signs, width)
                    if len(held) and len(held["text"].item()) > LONGEST_LINE_BYTES:
                        raise KettleError(f"{file}, line {held['number'][0]}: the row never gets its {width} fields")
                lines = self._share(lines)
                is_lone_null = pl.col("end") == "\r\n"  # behind a bare LF, Kettle drops it too
                lines = lines.filter((pl.col("text") != "") | is_lone_null) if width == 1 else without_empty(lines)
                self.stop.check()
                yield Source(name, columns), lines, rows
                rows += len(lines)
            yield Source(name, columns), self._share(held), rows

    def _columns(self, header: Lines, file: File) -> tuple[int, Sequence[int | None]]:
        """How many columns the file has, and the one for each field: of its name, or else the first that is left."""
        width, wanted = cell_counts(header["text"], self.signs).item(), [field.name for field in self.fields]
        titles = [
            self.bad_bytes.as_in_java(cell.item() or "").strip() for cell in split(header["text"], self.signs, width)
        ]
        if width == 1 and len(wanted) > 1 and titles[0] not in wanted:
            raise KettleError(
                f"{file}, line {header['number'][0]}: the header [{titles[0][:200]}] lacks the separator "
                f"[{self.signs.separator}], but the step reads {len(wanted)} fields. "
                "Set the file's separator, or remove what stands above its header."
            )
        if not self.by_name:
            return width, range(len(wanted))
        found: dict[int, int] = {}
        for column, title in enumerate(titles):
            field = next((n for n, name in enumerate(wanted) if n not in found and _bare(name) == title), None)
            if field is not None:
                found[field] = column
        left = (column for column in range(width) if column not in found.values())
        return width, [found[n] if n in found else next(left, None) for n in range(len(wanted))]

    def _check_header(self, header: str, columns: Sequence[int | None], lines: Lines, before: int, file: File) -> None:
        """Fail if the header and the first rows show that the file is not laid out as the step says."""
        titles = rough_cells(header, self.signs)
        if not self.by_name and (problem := self.names.moved(titles)):
            raise KettleError(f"{file}: {problem}")
        if self.names.stand_in(titles):
            return
        first = lines.head(headers.FIRST_ROWS)
        rows = [rough_cells(line, self.signs) for line in first["text"]]
        found = self.names.real_header(titles, rows, before)
        is_rejected = self.copy.has_error_hop and any(f.type != Type.STRING and not f.lazy for f in self.fields)
        if found is not None and (None in columns or not is_rejected):
            problem = headers.title_above("Remove it, or use Text file input, which can skip several header lines.")
            raise KettleError(f"{file}, line {first['number'][found]}: {problem}")
        if None in columns and rows and not before and any(rows[0][len(titles) :]):
            raise KettleError(
                f"{file}, line {first['number'][0]}: the row has more columns than the header [{header[:200]}], "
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

    def _rows(self, pool: Pool[Source]) -> Iterator[Output]:
        s, lines, count, columns = self.settings, pool.lines, len(pool.lines), pool.sources[0].columns
        texts = cells(lines, self.signs, max((n + 1 for n in columns if n is not None), default=0))
        nulls = pl.Series(dtype=pl.String).clear(count)
        texts = [nulls if n is None else texts[n] for n in columns]
        values, failures = typed.parse(self.fields, texts)
        if self.bad_bytes.met:
            misfits = self.bad_bytes.failures(self.fields, texts)
            failures = sorted(misfits + failures, key=attrgetter("row"))
        if s.add_name and s.name_field:
            values.append(
                Column(Field(s.name_field), pl.Series([each.name for each in pool.sources]).gather(pool.source))
            )
        if s.number_field:
            values.append(Column(Field(s.number_field, Type.INTEGER, 10, 0), pool.row))
        batch = Batch.of(values, count)
        if failures and not self.copy.has_error_hop:
            self.counts.input += failures[0].row + 1
            yield batch.slice(0, failures[0].row)
            raise KettleError(pool.located(failures[0]))
        self.counts.input += count
        rows = typed.by_row(failures)
        yield batch.filter(~pl.int_range(count, eager=True).is_in(list(rows))) if rows else batch
        if rows:
            yield Rejected(batch, [_as_one(each, batch.fields, pool) for each in rows.values()])


class CsvInput(CsvReading[Settings]):
    ignored_injection_keys = ("BUFFERSIZE", "FORMAT")

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(reads_files=named(s.name) + named(unknown=bool(s.name_field)), default_charset=not s.encoding)

    def start(self) -> None:
        super().start()
        self.breaks = not self.settings.parallel if self.settings.breaks is None else self.settings.breaks


class GzipCsvInput(CsvReading[GzipSettings]):
    injection_replaces_lists = True
    ignored_injection_keys = ("BUFFER_SIZE",)
    error_code = None
    compression = Compression.GZIP
    by_name = False

    @staticmethod
    def effects(s: GzipSettings) -> Effects:
        return Effects(reads_files=named(s.name) + named(unknown=bool(s.name_field)), default_charset=not s.encoding)


def _bare(name: str) -> str:
    """Spoon's "Get fields" leaves a byte order mark in the first name."""
    return name.removeprefix("\ufeff").removeprefix("ï»¿")


def _as_one(failures: list[Failure], fields: Fields, pool: Pool[Source]) -> Failure:
    """Where other steps give the fields' names to the error hop, Kettle's CSV input gives their types."""
    message = ", ".join(map(pool.located, failures))
    types = ", ".join(f"{typed.type_text(fields.named(failure.field or ''))}<binary-string>" for failure in failures)
    return Failure(failures[0].row, message, types, errors=len(failures))


def _rejoined(lines: Lines, signs: Signs, width: int) -> tuple[Lines, Lines]:
    """Join each line that has too few cells to the next. Also gives the last, if it is still too short."""
    counts = cell_counts(lines["text"], signs)
    if ((counts >= width) | (lines["text"] == "")).all():
        return lines, NO_LINES
    starts, lacking = [], 0
    for count, empty in zip(counts, lines["text"] == "", strict=True):
        starts.append(lacking <= 0)
        lacking = lacking - count + 1 if lacking > 0 else 0 if empty else width - count
    joined = lines.group_by(pl.Series("row", starts).cum_sum(), maintain_order=True).agg(
        (pl.col("text") + pl.col("end")).str.join().str.strip_suffix(pl.col("end").last()),
        pl.col("end").last(),
        pl.col("number").first(),
        plain=pl.col("plain").first() & (pl.len() == 1),
    )
    whole = len(joined) - (lacking > 0)
    return joined.drop("row").head(whole), joined.drop("row").slice(whole)
