"""Update: changes the rows of a table that match each row's keys.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> lookup = {"table": "city", "key": {"field": "id", "name": "id"}, "value": {"name": "name"}}
>>> update = step("Update", connection="db", lookup=lookup)
>>> rows = grid("id:Integer, name", [(1, "Bonn")])
>>> passes(entry("TRANS", filename=transformation(rows, update, connections=[db.connection()])))
True
>>> db("select * from city")
[(1, 'Bonn')]
"""

import polars as pl

from pykitchen.api import Batch, Column, ConnectionName, Effects, Field, Fields, TableName, Tags, Type, tag
from pykitchen.db.keyed.merge import Action, Finding, Merge, Rule
from pykitchen.toolkit.keyed.settings import Key, Value, sets_of, where_of
from pykitchen.toolkit.keyed.writing import MergingStep, Outcome


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.", inject="CONNECTIONNAME")
    schema: str = tag("lookup/schema", "The table's schema.", variables=True, inject="SCHEMA_NAME")
    table: str = tag("lookup/table", "The table.", variables=True, inject="TABLE_NAME")
    commit: int = tag("commit", "Updates to a commit; 0 commits each.", variables=True, inject="COMMIT_SIZE")
    use_batch: bool = tag("use_batch", "A key with an uncommitted update is always updated.", inject="BATCH_UPDATE")
    skip_lookup: bool = tag("skip_lookup", "Update without looking first.", inject="SKIP_LOOKUP")
    ignore_missing: bool = tag("error_ignored", "A key that is not found is no error.", inject="IGNORE_LOOKUP_FAILURE")
    flag: str = tag("ignore_flag_field", "A Boolean field to add: whether the key was found.", inject="FLAG_FIELD")
    keys: tuple[Key, ...] = tag("lookup/key", "The conditions that find a row.")
    values: tuple[Value, ...] = tag("lookup/value", "The columns to write.")


class Update(MergingStep[Settings]):
    error_code = "UPD001"

    @staticmethod
    def effects(settings: Settings) -> Effects:
        table = TableName(settings.connection, settings.schema, settings.table)
        columns = [key.column for key in settings.keys] + [each.column for each in settings.values]
        return Effects(writes_tables=[table], requires={table: columns}, idempotent=True)

    def start(self) -> None:
        self.open(self.settings.connection, self.settings.commit)

    def bind(self, fields: Fields) -> None:
        settings = self.settings
        table = self.writer.dialect.table(settings.schema, settings.table)
        last_by_column = {value.column.lower(): value for value in settings.values}
        looking = Rule(missing=Action.NOTHING if settings.ignore_missing else Action.REJECT, changed=Action.UPDATE)
        self.merge = Merge(
            self.writer,
            table,
            where_of(settings.keys, self.session, table, fields),
            inserted=(),
            updated=sets_of(list(last_by_column.values()), self.session, table, fields),
            rules=[Rule(without_looking=Action.UPDATE) if settings.skip_lookup else looking],
            batched=settings.use_batch and not settings.skip_lookup and self.writer.commits.size > 1,
        )

    def looked(self, outcome: Outcome) -> int:
        return len(outcome.findings) if self.settings.skip_lookup else super().looked(outcome)

    def passed(self, rows: Batch, outcome: Outcome) -> Batch:
        if self.settings.flag:
            found = pl.Series(outcome.findings, dtype=pl.Int8) != int(Finding.MISSING)
            rows = rows.add(Column(Field(self.settings.flag, Type.BOOLEAN), found))
        return super().passed(rows, outcome)
