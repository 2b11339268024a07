"""Table input: the rows of a query, whose `?` markers may take values from another step."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

from pykitchen.api import Batch, Column, ConnectionName, Effects, Field, Info, KettleError, SqlText, Step, Tags, tag
from pykitchen.rows.spool import Spool

_FEW, _TOGETHER, _SHORT = 32, 1000, 50
"""More than a few queries go together, up to so many, if none gives more rows than a short result has."""


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.", inject="CONNECTIONNAME")
    sql: str = tag("sql", "The query.", inject="SQL")
    expand: bool = tag("variables_active", "Replace variables in the query.", inject="REPLACE_VARIABLES")
    limit: int = tag("limit", "The most rows of each query; 0 for all.", variables=True, inject="LIMIT")
    source: Info = tag("lookup", "The step whose values fill the markers.")
    each_row: bool = tag("execute_each_row", "Query once for each of its rows.", inject="EXECUTE_FOR_EACH_ROW")
    lazy: bool = tag("lazy_conversion_active", "An empty string is read as null.")
    no_effect = ("cached_row_meta_active", "row-meta")


class TableInput(Step[Settings]):
    ignored_injection_keys = ("CACHED_ROW_META", "LAZY_CONVERSION")
    comments_fields = True

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(queries=[SqlText(s.connection, s.sql, s.expand)])

    def start(self) -> None:
        self.session = self.connect(self.settings.connection)
        self.fields: Sequence[Field] = ()
        self.results_are_short = True

    def run(self) -> Iterator[Batch]:
        for batches in self._results():
            with closing(batches):
                for batch in (
                    self._drained(batches) if self.session.shared or self.session.reads_block_writers else batches
                ):
                    self.counts.input += len(batch)
                    self.fields = batch.fields
                    yield _without_empty_strings(batch) if self.settings.lazy else batch

    def _results(self) -> Iterator[Generator[Batch, None, None]]:
        s, session = self.settings, self.session
        sql = session.native(self.variables.expand(s.sql) if s.expand else s.sql)
        session.expect(sql, with_parameters=bool(s.source))
        given = self.read(s.source) if s.source else ()
        if s.each_row:
            for rows in filter(len, given):
                yield from self._for_each(sql, rows)
            return
        values = tuple(value for rows in map(session.parameters, given) for row in rows for value in row)
        if s.source and not values:
            raise KettleError(f"Expected to read parameters from the step [{s.source}], but it gave no row")
        yield session.query(sql, values, s.limit)

    def _for_each(self, sql: str, rows: Batch) -> Iterator[Generator[Batch, None, None]]:
        """While the results are short, many rows share a round trip. The first row's result gives the fields."""
        if self.results_are_short and len(rows) > _FEW:
            if not self.fields:
                yield self._one_by_one(sql, rows.slice(0, 1))
                rows = rows.slice(1)
            while len(rows) > _FEW and (found := self._at_once(sql, rows.slice(0, _TOGETHER))) is not None:
                yield (batch for batch in [found])
                rows = rows.slice(_TOGETHER)
        if len(rows):
            yield self._one_by_one(sql, rows)

    def _one_by_one(self, sql: str, rows: Batch) -> Generator[Batch, None, None]:
        session, values, limit = self.session, self.session.parameters(rows), self.settings.limit
        return session.query(sql, values[0], limit) if len(values) == 1 else session.query_each(sql, values, limit)

    def _at_once(self, sql: str, rows: Batch) -> Batch | None:
        from pykitchen.db.keyed import dialect_of
        from pykitchen.db.keyed.query import Query

        limited = 0 < self.settings.limit <= _SHORT
        query = Query(dialect_of(self.session), sql, self.settings.limit if limited else _SHORT + 1)
        query.fields = self.fields
        answers = query.at_once(rows.settled()) if query.is_cut_by_server else None
        self.results_are_short = answers is not None and not (answers.asked.unique_counts() > _SHORT).any()
        return answers.rows if answers and self.results_are_short else None

    def _drained(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        with Spool() as drained:
            for batch in batches:
                drained.append(batch)
            yield from drained.drain()


def _without_empty_strings(batch: Batch) -> Batch:
    """Kettle keeps lazy text as bytes, and takes no bytes for null unless it is told that the two differ."""
    return Batch.of((Column(column.field, column.nulled()) for column in batch.columns), len(batch))
