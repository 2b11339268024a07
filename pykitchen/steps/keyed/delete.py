"""Delete: removes the rows of a table that match each row's keys.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> delete = step("Delete", connection="db", lookup={"table": "city", "key": {"field": "id", "name": "id"}})
>>> rows = grid("id:Integer", [1])
>>> passes(entry("TRANS", filename=transformation(rows, delete, connections=[db.connection()])))
True
>>> db("select * from city")
[]
"""

from pykitchen.api import ConnectionName, Effects, Fields, TableName, Tags, tag
from pykitchen.db.keyed.merge import Action, Merge, Rule
from pykitchen.toolkit.keyed.settings import Key, where_of
from pykitchen.toolkit.keyed.writing import MergingStep


class DeleteKey(Key):
    column: str = tag("field", "The table's column.", inject="TABLE_NAME_FIELD")
    condition: str = tag("condition", "An SQL comparison.", default="=", inject="COMPARATOR")
    field: str = tag("name", "The field that it is compared with.", inject="STREAM_FIELDNAME_1")
    second_field: str = tag("name2", "The upper end for BETWEEN.", inject="STREAM_FIELDNAME_2")


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.", inject="CONNECTIONNAME")
    schema: str = tag("lookup/schema", "The table's schema.", variables=True, inject="TARGET_SCHEMA")
    table: str = tag("lookup/table", "The table.", variables=True, inject="TARGET_TABLE")
    commit: int = tag("commit", "Rows to a commit; 0 commits each.", variables=True, inject="COMMIT_SIZE")
    keys: tuple[DeleteKey, ...] = tag("lookup/key", "The conditions that find the rows to delete.")


class Delete(MergingStep[Settings]):
    error_code = "DEL001"

    @staticmethod
    def effects(settings: Settings) -> Effects:
        table = TableName(settings.connection, settings.schema, settings.table)
        return Effects(writes_tables=[table], requires={table: [key.column for key in settings.keys]}, idempotent=True)

    def start(self) -> None:
        self.open(self.settings.connection, self.settings.commit)

    def bind(self, fields: Fields) -> None:
        table = self.writer.dialect.table(self.settings.schema, self.settings.table)
        where = where_of(self.settings.keys, self.session, table, fields)
        self.merge = Merge(self.writer, table, where, (), (), [Rule(without_looking=Action.DELETE)])
