"""Keeps the versions of a dimension. Each row builds on the version that an earlier one left, so they go in turn."""

import math
import time
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pykitchen.api import BadRows, Batch, Column, Failure, Field, Fields, Type
from pykitchen.core.zones import zone
from pykitchen.db.cached import cached_property
from pykitchen.db.keyed.comparison import Comparison
from pykitchen.db.keyed.lookup import Lookup
from pykitchen.db.keyed.serial import Refused, Serial
from pykitchen.db.keyed.statements import EQUAL, Statement, Term, Where
from pykitchen.db.session import Row
from pykitchen.db.table import TableColumn
from pykitchen.toolkit.keyed.dimension_settings import Change, Start
from pykitchen.toolkit.keyed.technical_keys import KeyCache, cache_keys, whole
from pykitchen.values.calendar import to_days

if TYPE_CHECKING:
    from pykitchen.steps.keyed.dimension_lookup import DimensionLookup

_DAY = 86_400_000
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


class DimensionUpdate:
    def __init__(self, step: "DimensionLookup", fields: Fields) -> None:
        s, table = step.settings, step.table
        self.step = step
        self.date, self.key, self.number, self.earlier, self.start, end, closed, now, yes, no = range(
            len(fields), len(fields) + 10
        )
        self.first_moment, after = (zone().instant(to_days(y, 1, 1) * _DAY) for y in (s.first_year, s.last_year + 1))
        self.last_moment = after - 1
        given = [attribute for attribute in s.attributes if attribute.change in _FROM_FIELDS]
        self.compared = [(step.column(a.column), fields.position(a.field)) for a in given]
        self.versioned = [n for n, attribute in enumerate(given) if attribute.change == Change.NEW_VERSION]
        self.punched = [n for n, attribute in enumerate(given) if attribute.change == Change.ALL_VERSIONS]

        def marks(position: int, *changes: Change) -> list[tuple[TableColumn, int]]:
            return [(step.column(a.column), position) for a in s.attributes if a.change in changes]

        own = list(map(step.column, (s.key_column, s.version_column, s.start_column, s.end_column)))
        key, number, starts, ends = own
        updated_at = Change.WRITTEN_AT, Change.UPDATED_AT
        inserted = [(number, self.number), (starts, self.start), (ends, end), *step.natural.operands, *self.compared]
        inserted += marks(now, Change.WRITTEN_AT, Change.INSERTED_AT) + marks(yes, Change.IS_LAST)
        self.insert = step.keys.insert(inserted, self.key)
        closing = [(ends, closed), *marks(now, *updated_at), *marks(no, Change.IS_LAST)]
        self.close = Statement("UPDATE", table, closing, Where([*step.natural, Term(number, EQUAL, (self.earlier,))]))
        by_key = Where([Term(key, EQUAL, (self.key,))])
        self.change = Statement("UPDATE", table, self.compared + marks(self.date, *updated_at), by_key)
        punching = [self.compared[n] for n in self.punched] + marks(now, *updated_at)
        self.punch = Statement("UPDATE", table, punching, step.natural)
        self.lookup = Lookup(step.writer.dialect, table, [*own, *(column for column, _ in self.compared)], step.where)
        self.cache = KeyCache[Version](s.cache_size)
        self._has_unknown_row = False

    def extended(self, rows: Batch) -> Batch:
        """The rows, which end in their date, with the other values that the statements take."""
        s, now = self.step.settings, time.time_ns() // 10**6

        def always(value: Any, kind: Type = Type.DATE) -> Column:
            return Column.of(Field("value", kind), [value]).repeated(len(rows))

        match s.chosen_start:
            case Start.USUAL:
                start, closed = always(self.first_moment), rows[self.date]
            case Start.NOW:
                start, closed = rows[self.date], always(now)
            case Start.TRANSFORMATION:
                context = self.step.context
                start, closed = always(context.increment.start), always(context.started)
            case Start.NULL:
                start = closed = always(None)
            case Start.FIELD:
                start = closed = Column(Field("start", Type.DATE), rows[s.start_field].to(Type.DATE))
        numbers, flags = [always(None, Type.INTEGER)] * 3, (always(flag, Type.BOOLEAN) for flag in (True, False))
        return rows.add(*numbers, start, always(self.last_moment), closed, always(now), *flags)

    def apply(self, rows: Batch) -> tuple[list[int | None], Failure | None]:
        """The technical keys, up to the row that fails."""
        if not self._has_unknown_row:
            self._add_unknown_row()
        return Window(self, rows).run()

    def _add_unknown_row(self) -> None:
        self._has_unknown_row = True
        step = self.step
        dialect = step.writer.dialect
        key = step.column(step.settings.key_column).sql
        number = step.column(step.settings.version_column).sql
        stored = 0 if step.keys.take else dialect.numbered_unknown_row
        names_key = step.keys.take or dialect.takes_zero_key
        if not step.session.count(f"SELECT 1 FROM {step.table.sql} WHERE {key} IN ({stored}, {step.unknown})"):
            values = f"({key}, {number}) VALUES ({stored}, 1)" if names_key else f"({number}) VALUES (1)"
            step.session.execute(f"INSERT INTO {step.table.sql} {values}")
            if not step.settings.commit:
                step.writer.commits.finish()


class Window:
    """Some rows on their way through the update."""

    def __init__(self, update: DimensionUpdate, rows: Batch) -> None:
        step, self.update, self.rows = update.step, update, rows
        statements = [update.insert, update.close, update.change, update.punch]
        self.serial = Serial(step.writer, update.lookup, rows, statements, step.keys.take, update.key, update.compared)
        sent = rows.select(position for _, position in update.compared)
        self.comparison = Comparison(sent, update.lookup.fields[4:], as_fields=True)
        self.dates: list[int] = rows[update.date].values.to_list()
        self.numbers, self.earlier = (self.serial.values.numbers[n] for n in (update.number, update.earlier))
        self.usual = step.settings.chosen_start == Start.USUAL
        self.later_versions: set[int] = set()
        if self.usual:
            self.serial.values.borrowed[update.start] = update.date, self.later_versions
        self.inserted: dict[int, Version] = {}
        self.looked: list[int] = []
        self.updated: list[int] = []

    def run(self) -> tuple[list[int | None], Failure | None]:
        step, versions, failure = self.update.step, list[Version](), None
        keys = cache_keys(self.rows, [position for _, position in step.natural.operands])
        try:
            for row, (key, values) in enumerate(zip(keys, self.comparison.sent, strict=True)):
                versions.append(self._one(row, key, values))
            self.serial.flush()
        except Refused as refused:
            failure = refused.failure
        reached = failure.row if failure else len(versions)
        for row, version in self.inserted.items():
            version.key = self.serial.keys.get(row)
        step.counts.input += bisect_left(self.looked, reached + 1)
        step.counts.output += bisect_left(list(self.inserted), reached)
        step.counts.updated += bisect_left(self.updated, reached)
        return [version.key for version in versions[:reached]], failure

    def _one(self, row: int, key: Row, values: Row) -> Version:
        update, date = self.update, self.dates[row]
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
        self.numbers[row], self.inserted[row] = version.number, version
        self.serial.write(self.update.insert, row)
        return version

    def _find(self, row: int) -> Version | None:
        serial, ahead = self.serial, self._ahead
        if ahead and serial.is_untouched(row):
            return ahead[row]
        if ahead and self.usual and not ahead[row] and (twin := serial.inserted_twin(row)) is not None:
            first = self.inserted[twin]
            if first.start <= self.dates[row] < first.end - _DAY:  # a column may cut the end to its day
                return first
        if (found := serial.look(row)) is None:
            return None
        try:
            values = self.comparison.stored(found[4:])
        except BadRows as bad:
            serial.flush()
            raise Refused(bad.failures[0]._replace(row=row)) from None
        key, number, start, end = map(whole, self.update.lookup.fields, found[:4])
        return _version(key, number, start, end, values)

    @cached_property
    def _ahead(self) -> list[Version | None] | None:
        with suppress(BadRows):
            if matches := self.serial.ahead:
                kinds = Type.INTEGER, Type.INTEGER, Type.DATE, Type.DATE
                own = [matches.rows[n].to(kind).to_list() for n, kind in enumerate(kinds)]
                values = self.comparison.all_stored(
                    matches.rows.select(range(4, len(matches.rows.fields))), matches.hits
                )
                found = zip(matches.hits.to_list(), zip(*own, values, strict=True), strict=True)
                return [_version(*parts) if count else None for count, parts in found]
        return None


def _version(key: int | None, number: int | None, start: int | None, end: int | None, values: Row) -> Version:
    return Version(
        key or 0, number or 0, -math.inf if start is None else start, -math.inf if end is None else end, values
    )
