"""Table input: the rows of a query, whose `?` markers may take values from another step."""

from collections.abc import Generator, Iterator
from contextlib import closing

from pykitchen.api import Batch, ConnectionName, Info, KettleError, Step, Tags, tag
from pykitchen.engine.spool import Spool


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.", inject="CONNECTIONNAME")
    sql: str = tag("sql", "The query.", inject="SQL")
    expand: bool = tag("variables_active", "Replace variables in the query.", inject="REPLACE_VARIABLES")
    limit: int = tag("limit", "The most rows of each query; 0 for all.", variables=True, inject="LIMIT")
    source: Info = tag("lookup", "The step whose values fill the markers.")
    each_row: bool = tag("execute_each_row", "Query once for each of its rows.", inject="EXECUTE_FOR_EACH_ROW")
    no_effect = ("lazy_conversion_active", "cached_row_meta_active", "row-meta")


class TableInput(Step[Settings]):
    def start(self) -> None:
        self.session = self.connect(self.settings.connection)

    def run(self) -> Iterator[Batch]:
        for batches in self._results():
            with closing(batches):
                for batch in (
                    self._drained(batches) if self.session.shared or self.session.reads_block_writers else batches
                ):
                    self.counts.input += len(batch)
                    yield batch

    def _results(self) -> Iterator[Generator[Batch, None, None]]:
        s, session = self.settings, self.session
        sql = self.variables.expand(s.sql) if s.expand else s.sql
        parameters = map(session.parameters, self.read(s.source) if s.source else ())
        if s.each_row:
            for rows in filter(None, parameters):
                yield session.query(sql, rows[0], s.limit) if len(rows) == 1 else session.query_each(sql, rows, s.limit)
            return
        values = tuple(value for rows in parameters for row in rows for value in row)
        if s.source and not values:
            raise KettleError(f"Expected to read parameters from the step [{s.source}], but it gave no row")
        yield session.query(sql, values, s.limit)

    def _drained(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        with Spool() as drained:
            for batch in batches:
                drained.append(batch)
            yield from drained.drain()
