"""Insert / update: inserts the rows that a table lacks, and updates those that differ.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> lookup = {"table": "city", "key": {"field": "id", "name": "id"}, "value": [{"name": "id"}, {"name": "name"}]}
>>> merge = step("InsertUpdate", connection="db", lookup=lookup)
>>> rows = grid("id:Integer, name", [(1, "Bonn"), (2, "Ulm")])
>>> passes(entry("TRANS", filename=transformation(rows, merge, connections=[db.connection()])))
True
>>> db("select * from city")
[(1, 'Bonn'), (2, 'Ulm')]
"""

from pykitchen.api import ConnectionName, Effects, Fields, TableName, Tags, tag
from pykitchen.db.keyed.merge import Action, Merge, Rule
from pykitchen.toolkit.keyed.settings import InsertedValue, Key, sets_of, where_of
from pykitchen.toolkit.keyed.writing import MergingStep


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.", inject="CONNECTIONNAME")
    schema: str = tag("lookup/schema", "The table's schema.", variables=True, inject="SCHEMA_NAME")
    table: str = tag("lookup/table", "The table.", variables=True, inject="TABLE_NAME")
    commit: int = tag("commit", "Writes to a commit; 0 commits each.", variables=True, inject="COMMIT_SIZE")
    never_update: bool = tag("update_bypassed", "Only insert.", inject="DO_NOT")
    keys: tuple[Key, ...] = tag("lookup/key", "The conditions that find a row.")
    values: tuple[InsertedValue, ...] = tag("lookup/value", "The columns to write.")


class InsertUpdate(MergingStep[Settings]):
    error_code = "ISU001"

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
        inserted = sets_of(settings.values, self.session, table, fields)
        updated = [
            each
            for each, value in zip(inserted, settings.values, strict=True)
            if value.update and not settings.never_update
        ]
        rule = Rule(missing=Action.INSERT, changed=Action.UPDATE)
        self.merge = Merge(
            self.writer, table, where_of(settings.keys, self.session, table, fields), inserted, updated, [rule]
        )
