"""The base of input steps that take one whole file at a time."""

from collections.abc import Iterator

from pykitchen.api import Batch, Column, Failure, Field, File, KettleError, Output, Rejected, S, Step, Type, locate
from pykitchen.core.errors import describe
from pykitchen.toolkit.files.selection import names_in
from pykitchen.values.batch import ONE_ROW


class WholeFiles(Step[S]):
    listed: list[File] | None = None
    """The files, unless rows name them."""

    def rows_of(self, file: File | None, row: Batch) -> Batch:
        """What a file gives, beside the row that named it. Without a file: no rows, but their fields."""
        raise NotImplementedError

    def each_file(self, name_field: str, limit: int = 0) -> Iterator[Output]:
        left = limit if limit > 0 else None
        for row, file in self._sources(name_field):
            try:
                rows = self.rows_of(file, row).slice(0, left)
            except (KettleError, OSError) as error:
                if not self.copy.has_error_hop:
                    raise
                yield Rejected(row, [Failure(0, describe(error))])
                continue
            self.counts.input += len(rows)
            yield rows
            if left is not None:
                left -= len(rows)
                if not left:
                    return

    def _sources(self, name_field: str) -> Iterator[tuple[Batch, File | None]]:
        """Each file with the row that names it. Before them comes no file, which gives the fields."""
        if self.listed is not None:
            yield Batch.nulls(ONE_ROW.fields, 1), None
            for file in self.listed:
                yield ONE_ROW, file
            return
        for batch in self.read():
            yield Batch.nulls(batch.fields, 1), None
            for row, name in names_in([batch], name_field):
                yield row, locate(name)


def numbered(name: str, first: int, count: int) -> Column:
    return Column.of(Field(name, Type.INTEGER, 10, 0), range(first, first + count))
