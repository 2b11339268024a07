"""Table exists: whether the table or view that each row names can be read.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> test = step("TableExists", connection="db", tablenamefield="table", resultfieldname="found")
>>> show(grid("table", ["city", "town"]), test, connections=[db.connection()])
table | found
city | True
town | False
"""

from pykitchen.api import UNKNOWN, Batch, Column, ConnectionName, Effects, Field, Operator, TableName, Tags, Type, tag
from pykitchen.db.session import Session


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.")
    schema: str = tag("schemaname", "The tables' schema.", variables=True)
    table_field: str = tag("tablenamefield", "The field with the table's name.")
    result: str = tag("resultfieldname", "The field to add.", variables=True)


class TableExists(Operator[Settings]):
    error_code = "TableExistsO01"

    session: Session

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_tables=[TableName(settings.connection, settings.schema, UNKNOWN)])

    def start(self) -> None:
        self.session = self.connect(self.settings.connection)

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        names = batch[settings.table_field].texts().fill_null("")
        found = [name for name in names.unique() if self.session.visible_fields(settings.schema, name) is not None]
        return batch.add(Column(Field(settings.result, Type.BOOLEAN), names.is_in(found)))
