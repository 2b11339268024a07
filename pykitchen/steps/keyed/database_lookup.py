"""Database lookup: adds values from the first row of a table that matches.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> lookup = {"table": "city", "key": {"field": "id", "name": "id"}, "value": {"name": "name"}}
>>> show(grid("id:Integer", [1, 2]), step("DBLookup", connection="db", lookup=lookup), connections=[db.connection()])
id | name
1 | Köln
2 | null
"""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import (
    BadRows,
    Batch,
    Column,
    ConnectionName,
    Effects,
    Failure,
    Field,
    Fields,
    Keeps,
    KettleError,
    Operator,
    Output,
    Rejected,
    TableName,
    Tags,
    Type,
    Uses,
    tag,
)
from pykitchen.core.zones import zone
from pykitchen.db.cached import cached_property
from pykitchen.db.keyed.dialect import Dialect, dialect_of
from pykitchen.db.keyed.loaded import LoadedTable, can_match
from pykitchen.db.keyed.lookup import Lookup, Matches
from pykitchen.db.keyed.statements import EQUAL, IS_NULL, Where
from pykitchen.db.session import Session
from pykitchen.db.table import Table, TableColumn
from pykitchen.toolkit.keyed.lookup_cache import LookupCache
from pykitchen.toolkit.keyed.settings import Key
from pykitchen.values.calendar import to_instants, to_wall

_DAY = 86_400_000
_DAY_MASKS = (
    *("yyyy/MM/dd", "yyyy-MM-dd", "yyyyMMdd"),
    *("MM/dd/yyyy", "MM-dd-yyyy", "MM/dd/yy", "MM-dd-yy", "dd/MM/yyyy", "dd-MM-yyyy"),
)
_DECLARED_TYPES = "KETTLE_COMPATIBILITY_DB_LOOKUP_USE_FIELDS_RETURN_TYPE_CHOSEN_IN_UI"


class Returned(Tags):
    column: str = tag("name", "The table's column.", code="return_value_name")
    name: str = tag("rename", "The field's name, if it is another.", code="return_value_rename")
    default: str = tag("default", "Its value if no row matches.", code="return_value_default")
    type: Type = tag(
        "type", f"Its type if {_DECLARED_TYPES} is Y; otherwise the column's is used.", code="return_value_type"
    )


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.")
    schema: str = tag("lookup/schema", "The table's schema.", variables=True)
    table: str = tag("lookup/table", "The table.", variables=True)
    cache: bool = tag("cache", "Ask once for each key.")
    cache_size: int = tag("cache_size", "The most keys to remember; 0 for all.")
    load_all: bool = tag("cache_load_all", "With the cache: read the whole table, and match keys exactly.")
    order: str = tag("lookup/orderby", "The SQL that decides which match is first.")
    fail_on_multiple: bool = tag("lookup/fail_on_multiple", "A second match is an error.")
    drop_unmatched: bool = tag("lookup/eat_row_on_failure", "Drop a row without a match.")
    keys: tuple[Key, ...] = tag("lookup/key", "The conditions.")
    values: tuple[Returned, ...] = tag("lookup/value", "The fields to add.")


class DatabaseLookup(Operator[Settings]):
    error_code = "DBLOOKUPD001"
    adds_any_size = True

    session: Session
    dialect: Dialect
    table: Table
    where: Where
    columns: list[TableColumn]
    added: list[Field]
    defaults: list[pl.Series | None]
    lookup: Lookup
    cache: LookupCache | None

    @staticmethod
    def effects(settings: Settings) -> Effects:
        table = TableName(settings.connection, settings.schema, settings.table)
        columns = [key.column for key in settings.keys] + [each.column for each in settings.values]
        return Effects(reads_tables=[table], requires={table: columns}, keeps=Keeps.NOTHING)

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses([name for key in settings.keys for name in (key.field, key.second_field)])

    def start(self) -> None:
        self.session = self.connect(self.settings.connection)
        self.dialect = dialect_of(self.session)

    def bind(self, fields: Fields) -> None:
        settings = self.settings
        self.table = self.dialect.table(settings.schema, settings.table)
        self.where = Where(key.term(self.session, self.table, fields) for key in settings.keys)
        self.columns = self.session.columns(self.table, [value.column for value in settings.values])
        self.added = list(map(self._field, settings.values, self.dialect.fields_of(self.table, self.columns)))
        self.defaults = list(map(_default, settings.values, self.added))
        self.lookup = Lookup(
            self.dialect,
            self.table,
            self.columns,
            self.where.renumbered(),
            order=settings.order,
            aliases=Fields.of(self.added).names,
            counting=settings.fail_on_multiple,
        )
        cached = settings.cache and not settings.load_all and all(term.test in (EQUAL, IS_NULL) for term in self.where)
        keeps_misses = not settings.drop_unmatched and not self.copy.has_error_hop
        self.cache = LookupCache(self.lookup, settings.cache_size, keeps_misses) if cached else None

    def process(self, batch: Batch) -> Iterator[Output]:
        keys = [column.takes(_key(batch[position], column.field.type)) for column, position in self.where.operands]
        matches, refused = self._match(Batch.of(keys, len(batch)))
        found = matches.hits > 0
        rows = batch.add(*self._added(matches.rows, found))
        failed = self._failed(matches, found, refused)
        passed = found if self.settings.drop_unmatched else None
        if failed:
            numbers = pl.int_range(len(batch), eager=True)
            good = ~numbers.is_in(list(failed)) if self.copy.has_error_hop else numbers < min(failed)
            passed = good if passed is None else passed & good
        yield rows if passed is None else rows.filter(passed)
        if failed:
            yield Rejected(batch, [failed[row] for row in sorted(failed)])

    def _added(self, stored: Batch, found: pl.Series) -> Iterator[Column]:
        for field, column, default in zip(self.added, stored.columns, self.defaults, strict=True):
            values = column.values if column.field.type == field.type else column.to(field.type)
            yield Column(field, values if default is None else values.zip_with(found, default))

    def _failed(self, matches: Matches, found: pl.Series, refused: list[Failure]) -> dict[int, Failure]:
        message = "Only 1 row was expected as a result of a lookup, and at least 2 were found!"
        failed = {row: Failure(row, message) for row in (matches.hits > 1).arg_true()}
        if self.copy.has_error_hop and not self.settings.drop_unmatched:
            failed |= {row: Failure(row, "No lookup found", code="DBL001") for row in (~found).arg_true()}
        return failed | {failure.row: failure for failure in refused}

    def _match(self, keys: Batch) -> tuple[Matches, list[Failure]]:
        if len(keys) and self._loaded:
            return self._loaded.match(keys), []
        if len(keys) and self.cache:
            matches, failures, asked = self.cache.match(keys, self.copy.has_error_hop)
            self.counts.input += int((matches.hits.filter(asked) == 1).sum())
        else:
            matches, failures = self.lookup.all(keys, self.copy.has_error_hop)
            self.counts.input += int((matches.hits == 1).sum())
        return matches, failures

    @cached_property
    def _loaded(self) -> LoadedTable | None:
        """Kettle reads the table even if only the database can test the conditions."""
        settings = self.settings
        if not (settings.cache and settings.load_all):
            return None
        if not can_match(self.where):
            self.counts.input += self.session.fetch(f"SELECT count(*) FROM {self.table.sql}")[0].to(Type.INTEGER)[0]
            return None
        content = self.lookup.everything([term.column for term in self.where])
        self.counts.input += len(content)
        return LoadedTable(self.lookup.where, content)

    def _field(self, value: Returned, stored: Field) -> Field:
        name = value.name or value.column
        as_declared = self.variables.get(_DECLARED_TYPES, "N").upper() in ("Y", "YES", "TRUE", "1")
        if value.type == stored.type or (as_declared and value.type != Type.NONE):
            return Field(name, value.type)
        return stored.but(name=name)


def _default(value: Returned, field: Field) -> pl.Series | None:
    try:
        return Column.of(Field(field.name), [value.default]).to(field.type) if value.default else None
    except BadRows as bad:
        raise KettleError(f"The default of the field [{field.name}] is no {field.type.value}: {bad}") from None


def _key(column: Column, kind: Type) -> Column:
    """In its column's type. A Date whose mask shows no time loses it."""
    if column.field.type == Type.DATE and column.field.mask in _DAY_MASKS and kind.is_temporal:
        column = column.settled()
        column = Column(column.field, to_instants(to_wall(column.values, zone()) // _DAY * _DAY, zone()))
    values = column.values if column.field.type == kind else column.to(kind)
    return Column(column.field.but(type=kind, lazy=False), values)
