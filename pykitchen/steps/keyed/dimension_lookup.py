"""Dimension lookup / update: finds the version of a dimension's row that holds at a date, and keeps the versions.

>>> db("create table person (id int, version int, starts date, ends date, name text, city text)")
[]
>>> columns = {"key": {"name": "name", "lookup": "name"}, "field": {"name": "city", "lookup": "city"}}
>>> columns |= {"date": {"from": "starts", "to": "ends"}, "return": {"name": "id", "version": "version"}}
>>> keep = step("DimensionLookup", connection="db", table="person", update=True, fields=columns)
>>> show(grid("name, city", [("Ada", "Köln"), ("Ada", "Köln"), ("Ada", "Bonn")]), keep, connections=[db.connection()])
name | city | id
Ada | Köln | 1
Ada | Köln | 1
Ada | Bonn | 2
"""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import (
    BadRows,
    Batch,
    Column,
    Effects,
    Failure,
    Field,
    Fields,
    KettleError,
    Output,
    Rejected,
    TableName,
    Trim,
    Type,
    named,
)
from pykitchen.db.cached import cached_property
from pykitchen.db.keyed.identity import exact_rows
from pykitchen.db.keyed.loaded import LoadedTable
from pykitchen.db.keyed.lookup import Lookup, Matches
from pykitchen.db.keyed.writes import WINDOW
from pykitchen.toolkit.keyed.dimension import Dimension
from pykitchen.toolkit.keyed.dimension_settings import Settings
from pykitchen.toolkit.keyed.dimension_update import DimensionUpdate
from pykitchen.toolkit.keyed.technical_keys import KeyCache
from pykitchen.toolkit.keyed.writing import KeyedWriter


class DimensionLookup(KeyedWriter[Settings]):
    dimension: Dimension
    key_field: Field
    updating: DimensionUpdate
    """For an update. The rest are for a look-up."""
    lookup: Lookup
    returned: list[Field]
    cache: KeyCache[int]

    @staticmethod
    def effects(settings: Settings) -> Effects:
        table = TableName(settings.connection, settings.schema, settings.table)
        columns = [key.column for key in settings.keys] + [each.column for each in settings.attributes]
        columns += [settings.key_column, settings.version_column, settings.start_column, settings.end_column]
        written = named(settings.table, settings.sequence) if settings.update else []
        return Effects(
            reads_tables=[] if settings.update else [table],
            writes_tables=[TableName(settings.connection, settings.schema, name) for name in written],
            requires={table: columns},
            idempotent=True,
            stays_because="its copies share a counter",
        )

    def start(self) -> None:
        if not self.settings.key_column:
            raise KettleError("No technical key is chosen")
        self.open(self.settings.connection, self.settings.commit)

    def bind(self, fields: Fields) -> None:
        settings = self.settings
        dimension = Dimension(settings, self.writer.dialect, fields, self.context)
        self.dimension = dimension
        self.key_field = Field(settings.key_name or settings.key_column, Type.INTEGER, 9, 0)
        if settings.update:
            self.updating = DimensionUpdate(dimension, self.writer, fields, self.counts)
            return
        returned = [dimension.column(attribute.column) for attribute in settings.attributes]
        self.lookup = Lookup(dimension.dialect, dimension.table, [dimension.key, *returned], dimension.where)
        pairs = zip(dimension.dialect.fields_of(dimension.table, returned), settings.attributes, strict=True)
        self.returned = [field.but(name=attribute.field or attribute.column) for field, attribute in pairs]
        self.cache = KeyCache[int](settings.cache_size)

    def process(self, batch: Batch) -> Iterator[Output]:
        rows = batch.settled()
        dated = rows.add(self._dates(rows))
        added, failure = self._update(dated) if self.settings.update else self._look_up(dated)
        reached = failure.row if failure else len(rows)
        untrimmed = [column.but(trim=Trim.NONE) for column in rows.slice(0, reached).columns]
        yield Batch.of([*untrimmed, *added.slice(0, reached).columns])
        if failure:
            yield Rejected(batch, [failure])

    def _dates(self, rows: Batch) -> Column:
        """Kettle takes the time of the run if the field is not there."""
        field = Field("date", Type.DATE)
        name = self.settings.date_field
        if not name or rows.fields.find(name) is None:
            return Column.of(field, [self.context.started]).repeated(len(rows))
        dates = rows[name].to(Type.DATE)
        if dates.has_nulls():
            raise BadRows([Failure(dates.is_null().arg_true()[0], "The date of a dimension's row is null", name)])
        return Column(field, dates)

    def _update(self, rows: Batch) -> tuple[Batch, Failure | None]:
        rows = self.updating.extended(rows)
        keys: list[int | None] = []
        failure = None
        refusals = self.refusals()
        for window in rows.pieces(WINDOW):
            with self.turn(refusals, len(keys)):
                found, failure = self.updating.apply(window)
                if failure:
                    refusals.note(failure)
            failure = failure and failure._replace(row=len(keys) + failure.row)
            keys += found
            if failure:
                break
        return Batch.of([Column.of(self.key_field, keys)]), failure

    def _look_up(self, rows: Batch) -> tuple[Batch, Failure | None]:
        failures: list[Failure] = []
        refusals = self.refusals()
        with self.turn(refusals, 0):
            if self.settings.preload and len(rows):
                operands = self.dimension.where.operands
                keys = [Column(column.field, rows[position].to(column.field.type)) for column, position in operands]
                matches = self._loaded.match(Batch.of(keys))
            else:
                matches, failures = self.lookup.all(rows, going_on=False)
                self._count(rows, matches)
            if failures:
                refusals.note(failures[0])
        key, *values = matches.rows.columns
        numbers = key.to(Type.INTEGER).zip_with(matches.hits > 0, pl.Series([self.dimension.unknown_key]))
        added = (Column(field, value.values) for field, value in zip(self.returned, values, strict=True))
        return Batch.of([Column(self.key_field, numbers), *added]), failures[0] if failures else None

    def _count(self, rows: Batch, matches: Matches) -> None:
        """Kettle asks the database unless it remembers that very version of the key."""
        if self.settings.cache_size < 0:
            self.counts.input += len(rows)
            return
        keys = exact_rows(rows, self.dimension.natural.positions)
        for key, version in zip(keys, matches.rows[0].values.to_list(), strict=True):
            if version is None or self.cache.get(key) != version:
                self.counts.input += 1
                if version is not None:
                    self.cache.put(key, version)

    @cached_property
    def _loaded(self) -> LoadedTable:
        where = self.dimension.where
        return LoadedTable(where.renumbered(), self.lookup.everything([term.column for term in where]))
