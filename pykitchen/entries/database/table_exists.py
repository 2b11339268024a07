"""Table exists: true if a table or view can be read.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> passes(entry("TABLE_EXISTS", connection="db", tablename="city"), connections=[db.connection()])
True
"""

from pykitchen.api import Effects, Entry, Result, TableName
from pykitchen.toolkit.database.table_settings import TableSettings


class TableExists(Entry[TableSettings]):
    @staticmethod
    def effects(settings: TableSettings) -> Effects:
        return Effects(reads_tables=[TableName(settings.connection, settings.schema, settings.table)], only_tests=True)

    def run(self, previous: Result) -> Result:
        settings = self.settings
        missing = self.connect(settings.connection).visible_fields(settings.schema, settings.table) is None
        return previous.failed(0) if missing else previous.passed()
