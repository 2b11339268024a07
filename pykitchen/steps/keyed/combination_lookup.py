"""Combination lookup: gives each combination of values its technical key, and adds those that the table lacks.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> columns = {"key": {"name": "name", "lookup": "name"}, "return": {"name": "id"}}
>>> combine = step("CombinationLookup", connection="db", table="city", fields=columns)
>>> show(grid("name", ["Ulm", "Köln", "Ulm"]), combine, connections=[db.connection()])
name | id
Ulm | 2
Köln | 1
Ulm | 2
"""

import time
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from pykitchen.api import (
    BadRows,
    Batch,
    Column,
    ConnectionName,
    Effects,
    Failure,
    Field,
    Fields,
    Output,
    Rejected,
    TableName,
    Tags,
    Type,
    named,
    tag,
)
from pykitchen.db.cached import cached_property
from pykitchen.db.keyed.identity import exact_rows
from pykitchen.db.keyed.lookup import Lookup
from pykitchen.db.keyed.refusals import Refusals
from pykitchen.db.keyed.serial import Refused, Serial
from pykitchen.db.keyed.statements import EQUAL, NULL_SAFE, Statement, Term, Where
from pykitchen.db.keyed.writes import WINDOW
from pykitchen.db.table import Table, TableColumn
from pykitchen.rows.java_hash import combination_hashes
from pykitchen.toolkit.database.refused import without_failed
from pykitchen.toolkit.keyed.technical_keys import KeyCache, TechnicalKeys, whole
from pykitchen.toolkit.keyed.writing import KeyedWriter


class Part(Tags):
    field: str = tag("name", "The field.", inject="KEY_FIELDS", code="lookup_key_name")
    column: str = tag("lookup", "Its column.", inject="KEY_LOOKUP", code="lookup_key_field")


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.", inject="CONNECTIONNAME")
    schema: str = tag("schema", "The table's schema.", variables=True, inject="SCHEMA_NAME")
    table: str = tag("table", "The table.", variables=True, inject="TABLE_NAME")
    commit: int = tag("commit", "Inserts to a commit; 0 commits each.", inject="COMMIT_SIZE")
    cache_size: int = tag("cache_size", "Combinations to remember; 0 for all, -1 for none.", inject="CACHE_SIZE")
    preload: bool = tag("preloadCache", "Fill the cache first.", inject="PRELOAD_CACHE")
    replace: bool = tag("replace", "Remove the combination's fields.", inject="REPLACE_FIELDS")
    hashed: bool = tag("crc", "Store and look up a hash of the values too.", inject="USE_HASH")
    hash_column: str = tag("crcfield", "The column for it.", inject="HASH_FIELD")
    parts: tuple[Part, ...] = tag("fields/key", "The values that make a combination.")
    key: str = tag("fields/return/name", "The technical key's column and field.", inject="TECHNICAL_KEY_FIELD")
    method: str = tag(
        "fields/return/creation_method", "tablemax, sequence or autoinc.", inject="TECHNICAL_KEY_CREATION"
    )
    sequence: str = tag("sequence", "The sequence.", variables=True, inject="SEQUENCE_FROM")
    stamp_column: str = tag("last_update_field", "A column for the time of the insert.", inject="LAST_UPDATE_FIELD")
    no_effect = ("fields/return/use_autoinc",)


@dataclass(slots=True)
class Combination:
    key: int | None = None
    """None until a new one is written."""


class Extra(NamedTuple):
    """The positions of the values that the statements take behind those of the combination."""

    key: int
    hash: int
    now: int


class CombinationLookup(KeyedWriter[Settings]):
    ignored_injection_keys = ("AUTO_INC",)
    error_code = "CBL001"

    table: Table
    key_column: TableColumn
    columns: list[TableColumn]
    positions: list[int]
    """Of the combination's fields."""
    kept: list[int]
    extra: Extra
    lookup: Lookup
    keys: TechnicalKeys
    insert: Statement
    cache: KeyCache[Combination]
    preloads: bool

    @staticmethod
    def effects(settings: Settings) -> Effects:
        table = TableName(settings.connection, settings.schema, settings.table)
        columns = [settings.key, *(part.column for part in settings.parts), settings.stamp_column]
        if settings.hashed:
            columns.append(settings.hash_column)
        return Effects(
            writes_tables=[
                TableName(settings.connection, settings.schema, name)
                for name in named(settings.table, settings.sequence)
            ],
            requires={table: columns},
            idempotent=True,
            stays_because="its copies share a counter",
        )

    def start(self) -> None:
        self.open(self.settings.connection, self.settings.commit)

    def bind(self, fields: Fields) -> None:
        settings = self.settings
        dialect = self.writer.dialect
        table = dialect.table(settings.schema, settings.table)
        self.table = table
        self.key_column = self.session.column(table, settings.key)
        self.columns = self.session.columns(table, [part.column for part in settings.parts])
        self.positions = [fields.position(part.field) for part in settings.parts]
        self.kept = [
            position for position in range(len(fields)) if not (settings.replace and position in self.positions)
        ]
        self.extra = Extra(*range(len(settings.parts), len(settings.parts) + len(Extra._fields)))
        terms = [Term(column, NULL_SAFE, (position,)) for position, column in enumerate(self.columns)]
        if settings.hashed:
            terms.insert(0, Term(self.session.column(table, settings.hash_column), EQUAL, (self.extra.hash,)))
        sets = Where(terms).operands
        if settings.stamp_column:
            sets.append((self.session.column(table, settings.stamp_column), self.extra.now))
        self.lookup = Lookup(dialect, table, [self.key_column], Where(terms))
        sequence = settings.schema, settings.sequence
        self.keys = TechnicalKeys(dialect, table, self.key_column, settings.method, sequence, self.context)
        self.insert = self.keys.insert(sets, self.extra.key)
        self.cache = KeyCache[Combination](settings.cache_size)
        self.preloads = settings.preload and settings.cache_size >= 0

    def process(self, batch: Batch) -> Iterator[Output]:
        parts = batch.select(self.positions).settled()
        keys: list[int | None] = []
        failures: list[Failure] = []
        refusals = self.refusals()
        for start in range(0, len(batch), WINDOW):
            with self.turn(refusals, start):
                if self.preloads:
                    self._preload(parts.fields)
                window = Window(self, self._extended(parts.slice(start, WINDOW)), refusals)
                keys += window.keys()
            failures += [failure._replace(row=start + failure.row) for failure in window.failures]
            if refusals.too_many:
                break
        added = Column.of(Field(self.settings.key, Type.INTEGER, 10, 0), keys)
        yield without_failed(batch.slice(0, len(keys)).select(self.kept).add(added), failures)
        if failures:
            yield Rejected(batch, failures)

    def _extended(self, parts: Batch) -> Batch:
        unknown = Batch.nulls([Field("key", Type.INTEGER)], len(parts))[0]
        hashes = Column(unknown.field, combination_hashes(parts)) if self.settings.hashed else unknown
        now = Column.of(Field("now", Type.DATE), [time.time_ns() // 10**6]).repeated(len(parts))
        return parts.add(unknown, hashes, now)

    def _preload(self, fields: Fields) -> None:
        self.preloads = False
        names = ", ".join(column.sql for column in self.columns)
        sql = f"SELECT min({self.key_column.sql}), {names} FROM {self.table.sql} GROUP BY {names}"
        key, *columns = self.session.fetch(sql, limit=self.settings.cache_size).columns
        self.counts.input += len(key)
        with suppress(BadRows):
            pairs = zip(fields, columns, strict=True)
            parts = Batch.of(Column(field.but(lazy=False), column.to(field.type)) for field, column in pairs)
            for values, number in zip(exact_rows(parts, range(len(fields))), key.to(Type.INTEGER), strict=True):
                self.cache.put(values, Combination(number))


class Found(NamedTuple):
    """For each row, before any is written."""

    hits: list[int]
    keys: list[int | None]


class Window:
    """Some rows on their way through the step."""

    def __init__(self, step: CombinationLookup, rows: Batch, refusals: Refusals) -> None:
        self.step = step
        self.rows = rows
        self.failures: list[Failure] = []
        self._refusals = refusals
        self.serial = Serial(
            step.writer, step.lookup, rows, [step.insert], step.keys.take, step.extra.key, going_on=refusals.goes_on
        )
        self.inserted: dict[int, Combination] = {}
        self.looked: list[int] = []

    def keys(self) -> list[int | None]:
        """For the rows that are reached."""
        cache = self.step.cache
        found: list[Combination] = []
        for row, values in enumerate(exact_rows(self.rows, range(len(self.step.positions)))):
            combination = cache.get(values)
            if combination is None:
                try:
                    combination = self._find_or_add(row)
                    cache.put(values, combination)
                except Refused as refused:
                    self._fail(refused.failure)
                    combination = Combination()
            found.append(combination)
            if self._refusals.too_many:
                break
        try:
            self.serial.flush()
        except Refused as refused:
            self._fail(refused.failure)
        reached = self.failures[-1].row + 1 if self._refusals.too_many else len(found)
        self._settle(reached)
        return [combination.key for combination in found[:reached]]

    def _settle(self, reached: int) -> None:
        """Give the new combinations their keys, and count."""
        failed = {failure.row for failure in self.failures}
        written = [row for row in self.inserted if row < reached and row not in failed]
        for row in written:
            self.inserted[row].key = self.serial.keys[row]
        self.step.counts.input += bisect_left(self.looked, reached)
        self.step.counts.output += len(written)

    def _fail(self, failure: Failure) -> None:
        self.failures.append(failure)
        self._refusals.note(failure)

    def _find_or_add(self, row: int) -> Combination:
        serial = self.serial
        ahead = self._ahead
        if ahead and serial.is_untouched(row):
            combination = Combination(ahead.keys[row]) if ahead.hits[row] else None
        elif ahead and not ahead.hits[row] and (twin := serial.inserted_twin(row)) is not None:
            combination = self.inserted[twin]
        else:
            found = serial.look(row)
            combination = Combination(whole(self.step.key_column.field, found[0])) if found else None
        self.looked.append(row)
        if not combination:
            serial.write(self.step.insert, row)
            combination = Combination()
            self.inserted[row] = combination
        return combination

    @cached_property
    def _ahead(self) -> Found | None:
        matches = self.serial.ahead
        return Found(matches.hits.to_list(), matches.rows[0].to(Type.INTEGER).to_list()) if matches else None
