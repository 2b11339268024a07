"""Dimension lookup / update: finds the version of a dimension's row that holds at a date, and keeps the versions."""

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
from pykitchen.db.keyed.loaded import LoadedTable
from pykitchen.db.keyed.lookup import Lookup, Matches
from pykitchen.db.keyed.statements import EQUAL, OPEN_START, Term, Where
from pykitchen.db.keyed.writes import WINDOW
from pykitchen.db.table import TableColumn
from pykitchen.toolkit.keyed.dimension_settings import Settings, Start
from pykitchen.toolkit.keyed.dimension_update import DimensionUpdate
from pykitchen.toolkit.keyed.technical_keys import KeyCache, TechnicalKeys, cache_keys
from pykitchen.toolkit.keyed.writing import KeyedWriter


class DimensionLookup(KeyedWriter[Settings]):
    """The statements take the incoming fields, then the row's date."""

    @staticmethod
    def effects(s: Settings) -> Effects:
        written = named(s.table, s.sequence) if s.update else []
        return Effects(
            reads_tables=[] if s.update else [TableName(s.connection, s.schema, s.table)],
            writes_tables=[TableName(s.connection, s.schema, name) for name in written],
            stays_because="its copies share a counter",
        )

    def start(self) -> None:
        if not self.settings.key_column:
            raise KettleError("No technical key is chosen")
        self.open(self.settings.connection, self.settings.commit)

    def bind(self, fields: Fields) -> None:
        s, dialect = self.settings, self.writer.dialect
        self.table = self.writer.dialect.table(s.schema, s.table)
        self.natural = Where(Term(self.column(key.column), EQUAL, (fields.position(key.field),)) for key in s.keys)
        may_be_open = s.chosen_start == Start.NULL or s.start == Start.FIELD
        started = Term(self.column(s.start_column), OPEN_START if may_be_open else "<=", (len(fields),))
        self.where = Where([*self.natural, started, Term(self.column(s.end_column), ">", (len(fields),))])
        key = self.column(s.key_column)
        self.keys = TechnicalKeys(dialect, self.table, key, s.method, (s.schema, s.sequence), self.context)
        self.unknown = 0 if self.keys.take else dialect.numbered_unknown_key
        self.key_field = Field(s.key_name or s.key_column, Type.INTEGER, 9, 0)
        if s.update:
            self.updating = DimensionUpdate(self, fields)
        else:
            returned = [self.column(attribute.column) for attribute in s.attributes]
            self.lookup = Lookup(dialect, self.table, [key, *returned], self.where)
            pairs = zip(dialect.fields_of(self.table, returned), s.attributes, strict=True)
            self.returned = [field.but(name=attribute.field or attribute.column) for field, attribute in pairs]
            self.cache = KeyCache[int](s.cache_size)

    def column(self, name: str) -> TableColumn:
        return self.session.columns(self.table, [name])[0]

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
        field, name = Field("date", Type.DATE), self.settings.date_field
        if not name or rows.fields.find(name) is None:
            return Column.of(field, [self.context.started]).repeated(len(rows))
        dates = rows[name].to(Type.DATE)
        if dates.has_nulls():
            raise BadRows([Failure(dates.is_null().arg_true()[0], "The date of a dimension's row is null", name)])
        return Column(field, dates)

    def _update(self, rows: Batch) -> tuple[Batch, Failure | None]:
        rows, keys, failure = self.updating.extended(rows), list[int | None](), None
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
                keys = (Column(c.field, rows[n].to(c.field.type)) for c, n in self.where.operands)
                matches = self._loaded.match(Batch.of(keys))
            else:
                matches, failures = self.lookup.all(rows, going_on=False)
                self._count(rows, matches)
            if failures:
                refusals.note(failures[0])
        key, *values = matches.rows.columns
        numbers = key.to(Type.INTEGER).zip_with(matches.hits > 0, pl.Series([self.unknown]))
        named = (Column(field, value.values) for field, value in zip(self.returned, values, strict=True))
        return Batch.of([Column(self.key_field, numbers), *named]), failures[0] if failures else None

    def _count(self, rows: Batch, matches: Matches) -> None:
        """Kettle asks the database unless it remembers that very version of the key."""
        if self.settings.cache_size < 0:
            self.counts.input += len(rows)
            return
        keys = cache_keys(rows, [position for _, position in self.natural.operands])
        for key, version in zip(keys, matches.rows[0].values.to_list(), strict=True):
            if version is None or self.cache.get(key) != version:
                self.counts.input += 1
                if version is not None:
                    self.cache.put(key, version)

    @cached_property
    def _loaded(self) -> LoadedTable:
        return LoadedTable(self.where.renumbered(), self.lookup.everything([term.column for term in self.where]))
