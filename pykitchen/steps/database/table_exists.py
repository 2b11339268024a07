"""Table exists: whether the table or view that each row names can be read."""

from pykitchen.api import UNKNOWN, Batch, Column, ConnectionName, Effects, Field, Operator, TableName, Tags, Type, tag


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.")
    schema: str = tag("schemaname", "The tables' schema.", variables=True)
    table_field: str = tag("tablenamefield", "The field with the table's name.")
    result: str = tag("resultfieldname", "The field to add.", variables=True)


class TableExists(Operator[Settings]):
    error_code = "TableExistsO01"

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(reads_tables=[TableName(s.connection, s.schema, UNKNOWN)])

    def start(self) -> None:
        self.session = self.connect(self.settings.connection)

    def process(self, batch: Batch) -> Batch:
        s = self.settings
        names = batch[s.table_field].texts().fill_null("")
        found = [name for name in names.unique() if self.session.visible_fields(s.schema, name) is not None]
        return batch.add(Column(Field(s.result, Type.BOOLEAN), names.is_in(found)))
