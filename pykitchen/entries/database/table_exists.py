"""Table exists: true if a table or view can be read."""

from pykitchen.api import Effects, Entry, Result, TableName
from pykitchen.toolkit.database.table_settings import TableSettings


class TableExists(Entry[TableSettings]):
    @staticmethod
    def effects(s: TableSettings) -> Effects:
        return Effects(reads_tables=[TableName(s.connection, s.schema, s.table)], only_tests=True)

    def run(self, previous: Result) -> Result:
        s = self.settings
        missing = self.connect(s.connection).visible_fields(s.schema, s.table) is None
        return previous.failed(0) if missing else previous.passed()
