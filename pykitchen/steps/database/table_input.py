"""Table input: the rows of a query, whose `?` markers may take values from another step."""

from collections.abc import Iterator

from pykitchen.api import Batch, ConnectionName, Info, KettleError, Step, Tags, tag
from pykitchen.db.session import Row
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
        s = self.settings
        sql = self.variables.expand(s.sql) if s.expand else s.sql
        for parameters in self._parameter_rows():
            for batch in self._query(sql, parameters):
                self.counts.input += len(batch)
                yield batch

    def _parameter_rows(self) -> Iterator[Row]:
        s = self.settings
        rows = (
            (row for batch in self.read(s.source) for row in self.session.parameters(batch)) if s.source else iter(())
        )
        if s.each_row:
            yield from rows
            return
        values = tuple(value for row in rows for value in row)
        if s.source and not values:
            raise KettleError(f"Expected to read parameters from the step [{s.source}], but it gave no row")
        yield values

    def _query(self, sql: str, parameters: Row) -> Iterator[Batch]:
        batches = self.session.query(sql, parameters, self.settings.limit)
        if not (self.session.shared or self.session.reads_block_writers):
            yield from batches
            return
        with Spool() as drained:
            for batch in batches:
                drained.append(batch)
            yield from drained.drain()
