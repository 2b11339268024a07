"""Column exists: whether a table has the column that each row names.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> test = step("ColumnExists", connection="db", tablename="city", columnnamefield="column", resultfieldname="found")
>>> show(grid("column", ["name", "size"]), test, connections=[db.connection()])
column | found
name | True
size | False
"""

import functools

from pykitchen.api import UNKNOWN, Batch, Column, ConnectionName, Effects, Field, Operator, TableName, Tags, Type, tag
from pykitchen.db.session import Session


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.")
    schema: str = tag("schemaname", "The table's schema.", variables=True)
    table: str = tag("tablename", "The table.", variables=True)
    table_in_field: bool = tag("istablenameInfield", "Each row names its table instead.")
    table_field: str = tag("tablenamefield", "The field with that name.")
    column_field: str = tag("columnnamefield", "The field with the column's name.")
    result: str = tag("resultfieldname", "The field to add.", variables=True)


class ColumnExists(Operator[Settings]):
    error_code = "ColumnExists001"

    session: Session

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            reads_tables=[
                TableName(settings.connection, settings.schema, UNKNOWN if settings.table_in_field else settings.table)
            ]
        )

    def start(self) -> None:
        self.session = self.connect(self.settings.connection)

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        fields_of = functools.cache(self.session.visible_fields)

        @functools.cache
        def exists(table: str | None, column: str | None) -> bool:
            return self.session.has_column(fields_of(settings.schema, table or "") or (), column or "")

        tables = batch[settings.table_field].texts() if settings.table_in_field else [settings.table] * len(batch)
        found = map(exists, tables, batch[settings.column_field].texts())
        return batch.add(Column.of(Field(settings.result, Type.BOOLEAN), found))
