"""Combination lookup: gives each combination of values its technical key, and adds those that the table lacks."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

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
from pykitchen.db.keyed.lookup import Lookup
from pykitchen.db.keyed.refusals import Refusals
from pykitchen.db.keyed.serial import Refused, Serial
from pykitchen.db.keyed.statements import EQUAL, NULL_SAFE, Term, Where
from pykitchen.db.keyed.writes import WINDOW
from pykitchen.rows.java_hash import combination_hashes
from pykitchen.toolkit.keyed.technical_keys import KeyCache, TechnicalKeys, cache_keys, whole
from pykitchen.toolkit.keyed.writing import KeyedWriter, without


class Part(Tags):
    field: str = tag("name", "The field.", inject="KEY_FIELDS")
    column: str = tag("lookup", "Its column.", inject="KEY_LOOKUP")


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


class CombinationLookup(KeyedWriter[Settings]):
    ignored_injection_keys = ("AUTO_INC",)
    error_code = "CBL001"

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            writes_tables=[
                TableName(settings.connection, settings.schema, name)
                for name in named(settings.table, settings.sequence)
            ],
            stays_because="its copies share a counter",
        )

    def start(self) -> None:
        self.open(self.settings.connection, self.settings.commit)

    def bind(self, fields: Fields) -> None:
        """The statements take the combination's values, then the key, the hash and the time."""
        settings = self.settings
        dialect = self.writer.dialect
        table = self.table = self.writer.dialect.table(settings.schema, settings.table)
        self.key_column, *self.columns = self.session.columns(
            table, [settings.key, *(part.column for part in settings.parts)]
        )
        self.positions = [fields.position(part.field) for part in settings.parts]
        self.kept = [n for n in range(len(fields)) if not (settings.replace and n in self.positions)]
        terms = [Term(column, NULL_SAFE, (n,)) for n, column in enumerate(self.columns)]
        if settings.hashed:
            terms.insert(
                0, Term(self.session.columns(table, [settings.hash_column])[0], EQUAL, (len(settings.parts) + 1,))
            )
        sets = Where(terms).operands
        if settings.stamp_column:
            sets.append((self.session.columns(table, [settings.stamp_column])[0], len(settings.parts) + 2))
        self.lookup = Lookup(dialect, table, [self.key_column], Where(terms))
        self.keys = TechnicalKeys(
            dialect, table, self.key_column, settings.method, (settings.schema, settings.sequence), self.context
        )
        self.insert = self.keys.insert(sets, len(settings.parts))
        self.cache = KeyCache[Combination](settings.cache_size)
        self.preloads = settings.preload and settings.cache_size >= 0

    def process(self, batch: Batch) -> Iterator[Output]:
        parts = batch.select(self.positions).settled()
        keys = list[int | None]()
        failures = list[Failure]()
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
        yield without(batch.slice(0, len(keys)).select(self.kept).add(added), failures)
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
            parts = Batch.of(Column(f.but(lazy=False), c.to(f.type)) for f, c in zip(fields, columns, strict=True))
            for values, number in zip(cache_keys(parts, range(len(fields))), key.to(Type.INTEGER), strict=True):
                self.cache.put(values, Combination(number))


class Window:
    """Some rows on their way through the step."""

    def __init__(self, step: CombinationLookup, rows: Batch, refusals: Refusals) -> None:
        self.step = step
        self.rows = rows
        self.failures: list[Failure] = []
        self._refusals = refusals
        self.serial = Serial(
            step.writer, step.lookup, rows, [step.insert], step.keys.take, len(step.positions), (), refusals.goes_on
        )
        self.inserted: dict[int, Combination] = {}
        self.looked: list[int] = []

    def keys(self) -> list[int | None]:
        """For the rows that are reached."""
        cache = self.step.cache
        found = list[Combination]()
        for row, values in enumerate(cache_keys(self.rows, range(len(self.step.positions)))):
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
        failed = {failure.row for failure in self.failures}
        written = [row for row in self.inserted if row < reached and row not in failed]
        for row in written:
            self.inserted[row].key = self.serial.keys[row]
        self.step.counts.input += sum(row < reached for row in self.looked)
        self.step.counts.output += len(written)
        return [combination.key for combination in found[:reached]]

    def _fail(self, failure: Failure) -> None:
        self.failures.append(failure)
        self._refusals.note(failure)

    def _find_or_add(self, row: int) -> Combination:
        serial = self.serial
        ahead = self._ahead
        if ahead and serial.is_untouched(row):
            combination = Combination(ahead[1][row]) if ahead[0][row] else None
        elif ahead and not ahead[0][row] and (twin := serial.inserted_twin(row)) is not None:
            combination = self.inserted[twin]
        else:
            found = serial.look(row)
            combination = Combination(whole(self.step.key_column.field, found[0])) if found else None
        self.looked.append(row)
        if not combination:
            serial.write(self.step.insert, row)
            combination = self.inserted[row] = Combination()
        return combination

    @cached_property
    def _ahead(self) -> tuple[list[int], list[int | None]] | None:
        """Whether each row is found, and its key."""
        matches = self.serial.ahead
        return matches and (matches.hits.to_list(), matches.rows[0].to(Type.INTEGER).to_list())
