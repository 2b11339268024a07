"""Keeps the versions of a dimension. Each row builds on the version that an earlier one left, so they go in turn."""

import math
import time
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from pykitchen.api import BadRows, Batch, Column, Counts, Failure, Field, Fields, Type
from pykitchen.core.zones import zone
from pykitchen.db.cached import cached_property
from pykitchen.db.keyed.comparison import Comparison
from pykitchen.db.keyed.identity import exact_rows
from pykitchen.db.keyed.lookup import Lookup
from pykitchen.db.keyed.serial import Refused, Serial
from pykitchen.db.keyed.statements import EQUAL, Statement, Term, Where
from pykitchen.db.keyed.writes import Writer
from pykitchen.db.session import Row
from pykitchen.db.table import TableColumn
from pykitchen.toolkit.keyed.dimension import Dimension
from pykitchen.toolkit.keyed.dimension_settings import Change, Start
from pykitchen.toolkit.keyed.technical_keys import KeyCache, whole
from pykitchen.values.calendar import to_days

_DAY = 86_400_000
_OWN_TYPES = (Type.INTEGER, Type.INTEGER, Type.DATE, Type.DATE)
"""Of a version's key, number, start and end, which a look-up gives before its values."""
_OWN = len(_OWN_TYPES)
_UPDATED_AT = (Change.WRITTEN_AT, Change.UPDATED_AT)
_FROM_FIELDS = (Change.NEW_VERSION, Change.IN_PLACE, Change.ALL_VERSIONS)


@dataclass(slots=True)
class Version:
    key: int | None
    """None until a new one is written."""
    number: int
    start: float
    end: float
    values: Row
    row: int = -1
    """The row that has made it."""


class Extra(NamedTuple):
    """The positions of the values that the statements take behind the incoming fields."""

    date: int
    key: int
    number: int
    earlier: int
    """The number of the version that is closed."""
    start: int
    end: int
    closed: int
    """Where that version ends."""
    now: int
    yes: int
    no: int

    @classmethod
    def after(cls, fields: Fields) -> Self:
        return cls(*range(len(fields), len(fields) + len(cls._fields)))


class DimensionUpdate:
    def __init__(self, dimension: Dimension, writer: Writer, fields: Fields, counts: Counts) -> None:
        settings = dimension.settings
        self.dimension = dimension
        self.writer = writer
        self.counts = counts
        self.extra = Extra.after(fields)
        self.first_moment = _new_year(settings.first_year)
        self.last_moment = _new_year(settings.last_year + 1) - 1
        given = [attribute for attribute in settings.attributes if attribute.change in _FROM_FIELDS]
        self.compared = [(dimension.column(each.column), fields.position(each.field)) for each in given]
        self.versioned = [place for place, each in enumerate(given) if each.change == Change.NEW_VERSION]
        self.punched = [place for place, each in enumerate(given) if each.change == Change.ALL_VERSIONS]
        self._number = dimension.column(settings.version_column)
        self._start = dimension.column(settings.start_column)
        self._end = dimension.column(settings.end_column)
        self.insert = self._inserting()
        self.close = self._closing()
        self.change = self._changing()
        self.punch = self._punching()
        read = [dimension.key, self._number, self._start, self._end, *(column for column, _ in self.compared)]
        self.lookup = Lookup(dimension.dialect, dimension.table, read, dimension.where)
        self.cache = KeyCache[Version](settings.cache_size)
        self._has_unknown_row = False

    def extended(self, rows: Batch) -> Batch:
        """The rows, which end in their date, with the other `Extra` values."""
        settings = self.dimension.settings

        def always(value: Any, kind: Type = Type.DATE) -> Column:
            return Column.of(Field("value", kind), [value]).repeated(len(rows))

        now = always(time.time_ns() // 10**6)
        match settings.chosen_start:
            case Start.USUAL:
                start = always(self.first_moment)
                closed = rows[self.extra.date]
            case Start.NOW:
                start = rows[self.extra.date]
                closed = now
            case Start.TRANSFORMATION:
                start = always(self.dimension.context.increment.start)
                closed = always(self.dimension.context.started)
            case Start.NULL:
                start = always(None)
                closed = start
            case Start.FIELD:
                start = Column(Field("start", Type.DATE), rows[settings.start_field].to(Type.DATE))
                closed = start
        unknown = always(None, Type.INTEGER)
        yes = always(True, Type.BOOLEAN)
        no = always(False, Type.BOOLEAN)
        return rows.add(unknown, unknown, unknown, start, always(self.last_moment), closed, now, yes, no)

    def apply(self, rows: Batch) -> tuple[list[int | None], Failure | None]:
        """The technical keys, up to the row that fails."""
        if not self._has_unknown_row:
            self._has_unknown_row = True
            if self.dimension.add_unknown_row() and not self.dimension.settings.commit:
                self.writer.commits.finish()
        return Window(self, rows).run()

    def _inserting(self) -> Statement:
        extra = self.extra
        sets = [
            (self._number, extra.number),
            (self._start, extra.start),
            (self._end, extra.end),
            *self.dimension.natural.operands,
            *self.compared,
            *self._marks(extra.now, Change.WRITTEN_AT, Change.INSERTED_AT),
            *self._marks(extra.yes, Change.IS_LAST),
        ]
        return self.dimension.keys.insert(sets, extra.key)

    def _closing(self) -> Statement:
        extra = self.extra
        sets = [
            (self._end, extra.closed),
            *self._marks(extra.now, *_UPDATED_AT),
            *self._marks(extra.no, Change.IS_LAST),
        ]
        where = Where([*self.dimension.natural, Term(self._number, EQUAL, (extra.earlier,))])
        return Statement("UPDATE", self.dimension.table, sets, where)

    def _changing(self) -> Statement:
        sets = self.compared + self._marks(self.extra.date, *_UPDATED_AT)
        where = Where([Term(self.dimension.key, EQUAL, (self.extra.key,))])
        return Statement("UPDATE", self.dimension.table, sets, where)

    def _punching(self) -> Statement:
        sets = [self.compared[place] for place in self.punched] + self._marks(self.extra.now, *_UPDATED_AT)
        return Statement("UPDATE", self.dimension.table, sets, self.dimension.natural)

    def _marks(self, position: int, *changes: Change) -> list[tuple[TableColumn, int]]:
        """The columns with these roles, each with the position of its value."""
        attributes = self.dimension.settings.attributes
        return [(self.dimension.column(each.column), position) for each in attributes if each.change in changes]


class Window:
    """Some rows on their way through the update."""

    def __init__(self, update: DimensionUpdate, rows: Batch) -> None:
        extra = update.extra
        self.update = update
        self.rows = rows
        statements = [update.insert, update.close, update.change, update.punch]
        new_keys = update.dimension.keys.take
        self.serial = Serial(update.writer, update.lookup, rows, statements, new_keys, extra.key, update.compared)
        sent = rows.select(position for _, position in update.compared)
        self.comparison = Comparison(sent, update.lookup.fields[_OWN:], as_fields=True)
        self.dates: list[int] = rows[extra.date].values.to_list()
        self.numbers = self.serial.values.numbers[extra.number]
        self.earlier = self.serial.values.numbers[extra.earlier]
        self.usual = update.dimension.settings.chosen_start == Start.USUAL
        self.later_versions: set[int] = set()
        if self.usual:
            self.serial.values.borrowed[extra.start] = extra.date, self.later_versions
        self.inserted: dict[int, Version] = {}
        self.looked: list[int] = []
        self.updated: list[int] = []

    def run(self) -> tuple[list[int | None], Failure | None]:
        versions: list[Version] = []
        failure = None
        keys = exact_rows(self.rows, self.update.dimension.natural.positions)
        try:
            for row, (key, values) in enumerate(zip(keys, self.comparison.sent, strict=True)):
                versions.append(self._one(row, key, values))
            self.serial.flush()
        except Refused as refused:
            failure = refused.failure
        reached = failure.row if failure else len(versions)
        for row, version in self.inserted.items():
            version.key = self.serial.keys.get(row)
        counts = self.update.counts
        counts.input += bisect_left(self.looked, reached + 1)
        counts.output += bisect_left(list(self.inserted), reached)
        counts.updated += bisect_left(self.updated, reached)
        return [version.key for version in versions[:reached]], failure

    def _one(self, row: int, key: Row, values: Row) -> Version:
        update = self.update
        date = self.dates[row]
        version = update.cache.get(key)
        if version is None or not version.start <= date < version.end:
            version = self._find(row)
            self.looked.append(row)
            if version is None:
                return self._insert(row, Version(None, 1, update.first_moment, update.last_moment, values, row))
            update.cache.put(key, version)
        stored = version.values
        if stored == values:
            return version
        if any(stored[n] != values[n] for n in update.versioned):
            self.earlier[row] = version.number
            self.later_versions.add(row)
            version = self._insert(row, Version(None, self.earlier[row] + 1, date, update.last_moment, values, row))
            self.serial.write(update.close, row)
            update.cache.put(key, version)
        else:
            self.serial.keys[row] = self.serial.key_of(version.row) if version.key is None else version.key
            version.values = values
            self.serial.write(update.change, row)
            self.updated.append(row)
        if any(stored[n] != values[n] for n in update.punched):
            self.serial.write(update.punch, row)
            self.updated.append(row)
        return version

    def _insert(self, row: int, version: Version) -> Version:
        self.numbers[row] = version.number
        self.inserted[row] = version
        self.serial.write(self.update.insert, row)
        return version

    def _find(self, row: int) -> Version | None:
        serial = self.serial
        ahead = self._ahead
        if ahead and serial.is_untouched(row):
            return ahead[row]
        if ahead and self.usual and not ahead[row] and (twin := serial.inserted_twin(row)) is not None:
            first = self.inserted[twin]
            if first.start <= self.dates[row] < first.end - _DAY:  # a column may cut the end to its day
                return first
        if (found := serial.look(row)) is None:
            return None
        try:
            values = self.comparison.stored(found[_OWN:])
        except BadRows as bad:
            serial.flush()
            raise Refused(bad.failures[0]._replace(row=row)) from None
        key, number, start, end = map(whole, self.update.lookup.fields, found[:_OWN])
        return _version(key, number, start, end, values)

    @cached_property
    def _ahead(self) -> list[Version | None] | None:
        with suppress(BadRows):
            if matches := self.serial.ahead:
                own = [matches.rows[position].to(kind).to_list() for position, kind in enumerate(_OWN_TYPES)]
                stored = matches.rows.select(range(_OWN, len(matches.rows.fields)))
                versions = zip(*own, self.comparison.all_stored(stored, matches.hits), strict=True)
                found = zip(matches.hits.to_list(), versions, strict=True)
                return [_version(*parts) if hits else None for hits, parts in found]
        return None


def _new_year(year: int) -> int:
    return zone().instant(to_days(year, 1, 1) * _DAY)


def _version(key: int | None, number: int | None, start: int | None, end: int | None, values: Row) -> Version:
    return Version(
        key or 0, number or 0, -math.inf if start is None else start, -math.inf if end is None else end, values
    )
