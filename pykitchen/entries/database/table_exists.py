"""Table exists: true if a table or view can be read."""

from pykitchen.api import ConnectionName, Effects, Entry, Result, TableName, Tags, tag


class TableSettings(Tags):
    connection: ConnectionName = tag("connection", "The database.")
    schema: str = tag("schemaname", "The table's schema.", variables=True)
    table: str = tag("tablename", "The table.", variables=True)


class TableExists(Entry[TableSettings]):
    @staticmethod
    def effects(s: TableSettings) -> Effects:
        return Effects(reads_tables=[TableName(s.connection, s.schema, s.table)], only_tests=True)

    def run(self, previous: Result) -> Result:
        s = self.settings
        missing = self.connect(s.connection).visible_fields(s.schema, s.table) is None
        return previous.failed(0) if missing else previous.passed()
