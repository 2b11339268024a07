"""Column exists: whether a table has the column that each row names."""

import functools

from pykitchen.api import UNKNOWN, Batch, Column, ConnectionName, Effects, Field, Operator, TableName, Tags, Type, tag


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

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(reads_tables=[TableName(s.connection, s.schema, UNKNOWN if s.table_in_field else s.table)])

    def start(self) -> None:
        self.session = self.connect(self.settings.connection)

    def process(self, batch: Batch) -> Batch:
        s, fields_of = self.settings, functools.cache(self.session.visible_fields)

        @functools.cache
        def exists(table: str | None, column: str | None) -> bool:
            return self.session.has_column(fields_of(s.schema, table or "") or (), column or "")

        tables = batch[s.table_field].texts() if s.table_in_field else [s.table] * len(batch)
        return batch.add(Column.of(Field(s.result, Type.BOOLEAN), map(exists, tables, batch[s.column_field].texts())))
