"""Parquet input: files, or folders of them as Hive and Spark write them.

>>> import polars
>>> polars.DataFrame({"id": [1, 2], "name": ["Ann", "Bob"]}).write_parquet("people.parquet")
>>> wanted = {"path": "name", "name": "who", "type": "String"}
>>> show(step("ParquetInput", file={"name": "people.parquet"}, fields={"field": wanted}))
who
Ann
Bob
"""

import errno
import itertools
from collections.abc import Iterator
from typing import Any, BinaryIO

import polars as pl

from pykitchen import storage
from pykitchen.api import Batch, Column, Effects, File, KettleError, Step, Tags, Type, locate, tag
from pykitchen.core.errors import LoadError
from pykitchen.formats.columnar.loaded import LoadedField
from pykitchen.formats.columnar.parquet import require
from pykitchen.values import sizes


class Settings(Tags):
    names: tuple[str, ...] = tag("file/name", "The files or folders.", variables=True, inject="FILENAME")
    allow_empty: bool = tag("ignore_empty_folder", "A folder may hold no file.", inject="IGNORE_EMPTY_FOLDER")
    fields: tuple[LoadedField, ...] = tag("fields/field", "The fields to read.")
    no_effect = (
        "passing_through_fields",
        *(f"file/{name}" for name in ("environment", "filemask", "exclude_filemask")),
        *(f"file/{name}" for name in ("file_required", "include_subfolders")),
    )

    def validate(self) -> None:
        require()
        if not (self.names and self.fields):
            raise LoadError("A file and its fields must be listed")
        for name in self.names:
            storage.check(name)


class ParquetInput(Step[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=settings.names)

    def run(self) -> Iterator[Batch]:
        for _ in self.read() if self.copy.has_input else ():  # an earlier step may be writing the file
            pass
        for place in map(locate, self.settings.names):
            if not place.exists():
                raise place.error(errno.ENOENT)
            files = list(_files(place))
            if not files and not self.settings.allow_empty:
                raise KettleError(f"The folder {place} holds no file")
            for file in files:
                yield from self._batches(file)
        yield Batch.nulls(field.field for field in self.settings.fields)

    def _rows_at_once(self, parquet: Any) -> int:
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        fitting = [sizes.fitting(group.num_rows, group.total_byte_size) for group in groups if group.num_rows]
        return min([self.batch_rows, *fitting])

    def _in_nanoseconds(self, stream: BinaryIO, parquet: Any) -> Iterator[dict[str, Any]]:
        """The Int96 columns of each batch once more: microseconds lack digits, and nanoseconds overflow after 2262."""
        import pyarrow.parquet

        timestamps = {field.path for field in self.settings.fields if field.type == Type.TIMESTAMP}
        paths = [each.path for each in parquet.schema if each.physical_type == "INT96" and each.path in timestamps]
        if not paths:
            return itertools.repeat({})
        again = pyarrow.parquet.ParquetFile(stream, coerce_int96_timestamp_unit="ns", pre_buffer=False)
        batches = again.iter_batches(self._rows_at_once(parquet), columns=paths, use_threads=False)
        return ({path: rows[path] for path in paths} for rows in batches)

    def _batches(self, file: File) -> Iterator[Batch]:
        import pyarrow

        with file.read() as stream:
            try:
                yield from self._decoded(stream, file)
            except (pyarrow.ArrowException, OSError) as error:
                if isinstance(error, OSError) and error.filename:
                    raise
                raise KettleError(f"{file} is damaged or not a Parquet file: {error}") from None

    def _decoded(self, stream: BinaryIO, file: File) -> Iterator[Batch]:
        import pyarrow.parquet

        fields = self.settings.fields
        parquet = pyarrow.parquet.ParquetFile(stream, coerce_int96_timestamp_unit="us", pre_buffer=False)
        present = parquet.schema_arrow.names
        for field in fields:
            if field.path not in present:
                raise KettleError(f"{file} has no column [{field.path}]; it has: {', '.join(present)}")
        wanted = list({field.path for field in fields})
        exact = self._in_nanoseconds(stream, parquet)
        for rows in parquet.iter_batches(self._rows_at_once(parquet), columns=wanted, use_threads=False):
            self.counts.input += len(rows)
            nanos = next(exact)
            yield Batch.of(_column(field, rows[field.path], nanos, file) for field in fields)


def _column(field: LoadedField, array: Any, nanos: dict[str, Any], file: File) -> Column:
    values = _series(array)
    column = field.column(values, file)
    if field.type != Type.TIMESTAMP or field.path not in nanos:
        return column
    rest = pl.Series(nanos[field.path]).to_physical() - values.to_physical() * 1000  # both overflow alike
    return Column(column.field, column.values + rest.cast(pl.Int128))


def _series(array: Any) -> pl.Series:
    """Polars has no decimals of more than 38 digits."""
    return pl.Series(array.cast("string") if str(array.type).startswith("decimal256") else array)


def _files(place: File) -> Iterator[File]:
    """Without `_SUCCESS`, checksums and unfinished files."""
    if not place.is_folder():
        yield place
        return
    for child in place.children():
        if not child.name.startswith(("_", ".")):
            yield from _files(child)
