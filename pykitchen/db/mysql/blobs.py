"""Inserts whose long BLOBs travel as parameters. In hexadecimal they take the server six times as long."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

import polars as pl
import pymysql

from pykitchen.db.literal_session import LiteralSession
from pykitchen.db.mysql import binary
from pykitchen.db.row_texts import side_by_side
from pykitchen.db.session import insert_into
from pykitchen.db.table import Table, TableColumn
from pykitchen.values import sizes
from pykitchen.values.batch import Batch
from pykitchen.values.fields import Type
from pykitchen.values.python import flattened

LONG_BYTES = 1000
"""On average. Shorter ones do not pay for preparing each statement."""
_MARKER_BYTES = 32
"""Each marker counts so much, which keeps a statement below the 65,535 that it may have."""
_TOO_MANY_PREPARED = 1461


def long_blobs(columns: Sequence[TableColumn], batch: Batch) -> list[int]:
    """The positions of the fields that are worth it. To other columns, a hexadecimal literal may be a number."""
    positions = []
    for position, (column, field) in enumerate(zip(columns, batch.fields, strict=True)):
        is_binary = field.type == column.field.type == Type.BINARY
        if is_binary and sizes.lengths(batch[position].values).sum() > LONG_BYTES * len(batch):
            positions.append(position)
    return positions


class BlobInserts:
    """Sends runs of a batch's rows, many to a statement. All other values are literals, as ever."""

    def __init__(
        self, session: LiteralSession, table: Table, columns: Sequence[TableColumn], batch: Batch, blobs: Sequence[int]
    ) -> None:
        self._session = session
        self._batch = batch
        self._head = insert_into(table, columns)
        markers = pl.repeat("?", len(batch), eager=True)
        cells = [
            markers if position in blobs else session.literals(session.storable(column))
            for position, column in enumerate(batch.columns)
        ]
        self._tuples = side_by_side(cells, ",", "(", ")")
        self._blobs = batch.select(blobs).settled().frame
        self._row_bytes = sizes.lengths(self._tuples)
        for values in self._blobs.get_columns():
            self._row_bytes += sizes.lengths(values) + _MARKER_BYTES

    def __call__(self, rows: range) -> None:
        for some in self._fitting(rows):
            if not self._prepared(some):
                self._session.writes(self._head, self._session.tuples(self._batch.take(some)))(range(len(some)))

    def _fitting(self, rows: range) -> Iterator[range]:
        """Runs that fit in a statement. A row that is longer by itself is one."""
        ends = self._row_bytes[rows.start : rows.stop].cum_sum().to_list()
        start = 0
        while start < len(rows):
            before = ends[start - 1] if start else 0
            stop = max(bisect_right(ends, before + self._session.statement_bytes), start + 1)
            yield rows[start:stop]
            start = stop

    def _prepared(self, rows: range) -> bool:
        """False if the server allows no further prepared statement."""
        sql = self._head + ",".join(self._tuples[rows.start : rows.stop])
        blobs = flattened(self._blobs.slice(rows.start, len(rows)).rows())
        with self._session.using():
            try:
                binary.execute(self._session.driver, sql, blobs)
            except pymysql.Error as error:
                if error.args[:1] == (_TOO_MANY_PREPARED,):
                    return False
                raise
        return True
