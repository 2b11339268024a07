"""Synchronize after merge: inserts, updates or deletes each row, as a field says.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> lookup = {"table": "city", "key": {"field": "id", "name": "id"}, "value": [{"name": "id"}, {"name": "name"}]}
>>> orders = {"operation_order_field": "flag", "order_insert": "new", "order_delete": "deleted"}
>>> apply = step("SynchronizeAfterMerge", connection="db", lookup=lookup, **orders)
>>> rows = grid("id:Integer, name, flag", [(1, "Köln", "deleted"), (2, "Ulm", "new")])
>>> passes(entry("TRANS", filename=transformation(rows, apply, connections=[db.connection()])))
True
>>> db("select * from city")
[(2, 'Ulm')]
"""

from collections.abc import Collection

import polars as pl

from pykitchen.api import UNKNOWN, Batch, ConnectionName, Effects, Fields, KettleError, TableName, Tags, tag
from pykitchen.db.keyed.merge import Action, Merge, Rule
from pykitchen.db.keyed.merge_pass import Pass
from pykitchen.db.keyed.refusals import Refusals
from pykitchen.toolkit.keyed.settings import Key, Value, sets_of, where_of
from pykitchen.toolkit.keyed.writing import MergingStep, Outcome, outcome_of

LONG_RUN = 100
"""Rows for one table that follow each other are worth set-based statements from about this many on."""


class SynchronizedKey(Key):
    column: str = tag("field", "The table's column.", inject="TABLE_FIELD")
    condition: str = tag("condition", "An SQL comparison.", default="=", inject="COMPARATOR")
    field: str = tag("name", "The field that it is compared with.", inject="STREAM_FIELD1")
    second_field: str = tag("name2", "The upper end for BETWEEN.", inject="STREAM_FIELD2")


class SynchronizedValue(Value):
    column: str = tag("name", "The table's column.", inject="UPDATE_TABLE_FIELD")
    field: str = tag("rename", "The field stored in it, if it has another name.", inject="STREAM_FIELD")
    update: bool = tag("update", "Also compare and update it, not only insert it.", default=True, inject="UPDATE")


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.", inject="CONNECTION_NAME")
    schema: str = tag("lookup/schema", "The table's schema.", variables=True, inject="SHEMA_NAME")
    table: str = tag("lookup/table", "The table.", variables=True, inject="TABLE_NAME")
    commit: int = tag("commit", "Writes to a commit; 0 commits each.", variables=True, inject="COMMIT_SIZE")
    use_batch: bool = tag("use_batch", "Rejected rows are not passed on as well.", inject="USE_BATCH_UPDATE")
    look_first: bool = tag("perform_lookup", "Rows that are not inserted must be found.", inject="PERFORM_LOOKUP")
    table_in_field: bool = tag("tablename_in_field", "A field names the table.", inject="TABLE_NAME_IN_FIELD")
    table_field: str = tag("tablename_field", "That field.", inject="TABLE_NAME_FIELD")
    operation: str = tag("operation_order_field", "The field that says what to do.", inject="OPERATION_ORDER_FIELD")
    insert: str = tag("order_insert", "Its value for an insert.", variables=True, inject="ORDER_INSERT")
    update: str = tag("order_update", "Its value for an update.", variables=True, inject="ORDER_UPDATE")
    delete: str = tag("order_delete", "Its value for a delete.", variables=True, inject="ORDER_DELETE")
    keys: tuple[SynchronizedKey, ...] = tag("lookup/key", "The conditions that find a row.")
    values: tuple[SynchronizedValue, ...] = tag("lookup/value", "The columns to write.")


_NO_ORDER = 3
_INSERT = Rule(without_looking=Action.INSERT)
_BLIND = [_INSERT, *(Rule(without_looking=action) for action in (Action.UPDATE, Action.DELETE, Action.NOTHING))]
_LOOKING = [
    _INSERT,
    Rule(missing=Action.REJECT, changed=Action.UPDATE),
    Rule(missing=Action.REJECT, same=Action.DELETE, changed=Action.DELETE),
    Rule(missing=Action.REJECT),
]


class Synchronize(MergingStep[Settings]):
    error_code = "SUYNC001"
    keeps_past_error_limit = True

    merges: dict[str, Merge]
    """By the table's name."""
    batched: bool
    fields: Fields
    used: set[int]
    seen = 0

    @staticmethod
    def effects(settings: Settings) -> Effects:
        table = TableName(settings.connection, settings.schema, UNKNOWN if settings.table_in_field else settings.table)
        columns = [key.column for key in settings.keys] + [each.column for each in settings.values]
        return Effects(writes_tables=[table], requires={table: columns})

    def start(self) -> None:
        settings = self.settings
        if settings.table_in_field and not settings.table_field:
            raise KettleError("The table's name is to come from a field, but none is chosen")
        if not settings.table_in_field and not settings.table:
            raise KettleError("No table is named")
        self.open(settings.connection, settings.commit)
        self.merges = {}
        self.batched = settings.use_batch and settings.commit > 0 and self.session.errors_end_transaction

    def bind(self, fields: Fields) -> None:
        settings = self.settings
        self.fields = fields
        names = [settings.operation, *(value.field or value.column for value in settings.values)]
        if settings.table_in_field:
            names.append(settings.table_field)
        keys = (fields.find(name) for key in settings.keys for name in (key.field, key.second_field))
        self.used = {*map(fields.position, names), *(position for position in keys if position is not None)}

    def positions(self) -> Collection[int]:
        return self.used

    def apply(self, rows: Batch, refusals: Refusals) -> Outcome:
        settings = self.settings
        orders = rows[settings.operation].texts()
        tables = (
            rows[settings.table_field].texts()
            if settings.table_in_field
            else pl.repeat(settings.table, len(rows), eager=True)
        )
        unusable = (orders.is_null() | (tables.fill_null("") == "")).arg_true()
        usable = unusable[0] if len(unusable) else len(rows)
        rules = self._rule_numbers(orders)
        runs = tables[:usable].rle().struct.unnest()
        if len(runs) > 1 + usable // LONG_RUN:
            outcome = self._interleaved(rows, rules, tables[:usable], refusals)
        else:
            outcome = self._in_runs(rows, rules, runs, refusals)
        if usable < len(rows) and not refusals.too_many:
            empty = settings.operation if orders[usable] is None else settings.table_field
            raise KettleError(f"Row {self.seen + usable + 1}: the field [{empty}] is empty")
        self.seen += len(rows)
        return outcome

    def _rule_numbers(self, orders: pl.Series) -> pl.Series:
        """In `_BLIND` and `_LOOKING`. Of two operations with the same order, the first wins."""
        settings = self.settings
        numbers: dict[str, int] = {}
        for number, order in enumerate([settings.insert, settings.update, settings.delete]):
            if order:
                numbers.setdefault(order, number)
        return orders.replace_strict(numbers, default=_NO_ORDER, return_dtype=pl.Int32)

    def passed(self, rows: Batch, outcome: Outcome) -> Batch:
        """Kettle also passes on the rows that it rejects, unless it writes in batches."""
        if self.batched:
            outcome.failures[:] = [failure._replace(code="SUYNC002") for failure in outcome.failures]
        return rows if self.copy.has_error_hop and not self.batched else super().passed(rows, outcome)

    def _in_runs(self, rows: Batch, rules: pl.Series, runs: pl.DataFrame, refusals: Refusals) -> Outcome:
        outcome = Outcome([], [], [])
        first = refusals.offset
        for length, table in runs.iter_rows():
            start = len(outcome.actions)
            refusals.offset = first + start
            run = Pass(self._merge(table), rows.slice(start, length), rules.slice(start, length), refusals)
            outcome.extend(outcome_of(run))
            if refusals.too_many:
                break
        return outcome

    def _interleaved(self, rows: Batch, rules: pl.Series, tables: pl.Series, refusals: Refusals) -> Outcome:
        """One by one, since the order between tables can matter."""
        outcome = Outcome([], [], [])
        passes: dict[str, Pass] = {}
        taken: dict[str, int] = {}
        for place, table in enumerate(tables, start=refusals.offset):
            if table not in passes:
                own = (tables == table).arg_true()
                passes[table] = Pass(self._merge(table), rows.take(own), rules.gather(own), refusals)
            each = passes[table]
            row = taken.get(table, 0)
            refusals.offset = place - row
            each.one(row)
            taken[table] = row + 1
            failures = [each.failures.pop()._replace(row=0)] if each.failures else []
            outcome.extend(Outcome([each.findings[row]], [each.actions[row]], failures))
            if refusals.too_many:
                break
        return outcome

    def _merge(self, name: str) -> Merge:
        if name not in self.merges:
            settings = self.settings
            table = self.writer.dialect.table(self.settings.schema, name)
            inserted = sets_of(settings.values, self.session, table, self.fields)
            updated = [each for each, value in zip(inserted, settings.values, strict=True) if value.update]
            where = where_of(settings.keys, self.session, table, self.fields)
            rules = _LOOKING if settings.look_first else _BLIND
            self.merges[name] = Merge(self.writer, table, where, inserted, updated, rules, compares_as_fields=True)
        return self.merges[name]
