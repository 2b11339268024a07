"""Table input: the rows of a query, whose `?` markers may take values from another step.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> query = step("TableInput", connection="db", sql="select name from city where id = ?", lookup="grid")
>>> show(grid("id:Integer", [1]), query, connections=[db.connection()])
name
Köln
"""

import itertools
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

from pykitchen.api import Batch, Column, ConnectionName, Effects, Field, Info, KettleError, SqlText, Step, Tags, tag
from pykitchen.db.session import Session
from pykitchen.model import xml
from pykitchen.rows.spool import Spool

_FEW = 32
_TOGETHER = 1000
_SHORT = 50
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

    @classmethod
    def from_repository(cls, node: xml.Node) -> xml.Node:
        """Spoon's cache of the fields is stored as a document."""
        cache = node.get("row-meta")
        return node.but(xml.parse(cache.encode(), "The cached fields of a Table input")) if cache else node


class TableInput(Step[Settings]):
    ignored_injection_keys = ("CACHED_ROW_META", "LAZY_CONVERSION")
    comments_fields = True

    session: Session
    fields: Sequence[Field] = ()
    results_are_short = True

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(queries=[SqlText(settings.connection, settings.sql, settings.expand)])

    def start(self) -> None:
        self.session = self.connect(self.settings.connection)

    def run(self) -> Iterator[Batch]:
        blocks_others = self.session.shared or self.session.reads_block_writers
        for batches in self._results():
            with closing(batches):
                for batch in self._drained(batches) if blocks_others else batches:
                    self.counts.input += len(batch)
                    self.fields = batch.fields
                    yield _without_empty_strings(batch) if self.settings.lazy else batch

    def _results(self) -> Iterator[Generator[Batch, None, None]]:
        settings = self.settings
        session = self.session
        sql = session.native(self.variables.expand(settings.sql) if settings.expand else settings.sql)
        session.expect(sql, with_parameters=bool(settings.source))
        given = self.read(settings.source) if settings.source else ()
        if settings.each_row:
            for rows in filter(len, given):
                yield from self._for_each(sql, rows)
            return
        parameters = [row for rows in given for row in session.parameters(rows)]
        values = tuple(itertools.chain.from_iterable(parameters))
        if settings.source and not values:
            raise KettleError(f"Expected to read parameters from the step [{settings.source}], but it gave no row")
        yield session.query(sql, values, settings.limit)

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
        session = self.session
        values = self.session.parameters(rows)
        limit = self.settings.limit
        return session.query(sql, values[0], limit) if len(values) == 1 else session.query_each(sql, values, limit)

    def _at_once(self, sql: str, rows: Batch) -> Batch | None:
        from pykitchen.db.keyed.dialect import dialect_of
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
