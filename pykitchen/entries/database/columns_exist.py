"""Columns exist in a table: true if it has all that are listed.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> wanted = {"field": [{"name": "id"}, {"name": "size"}]}
>>> passes(entry("COLUMNS_EXIST", connection="db", tablename="city", fields=wanted), connections=[db.connection()])
False
"""

from dataclasses import replace

from pykitchen.api import Effects, Entry, KettleError, Result, TableName, tag
from pykitchen.toolkit.database.table_settings import TableSettings


class Settings(TableSettings):
    columns: tuple[str, ...] = tag("fields/field/name", "The columns.", variables=True)


class ColumnsExist(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_tables=[TableName(settings.connection, settings.schema, settings.table)], only_tests=True)

    def run(self, previous: Result) -> Result:
        settings = self.settings
        session = self.connect(self.settings.connection)
        if (fields := session.visible_fields(settings.schema, settings.table)) is None:
            raise KettleError(f"The table [{settings.table}] does not exist")
        missing = [name for name in settings.columns if not session.has_column(fields, name)]
        for name in missing:
            self.log.error(f"The table [{settings.table}] has no column [{name}]")
        result = previous.but(counts=replace(previous.counts, written=len(settings.columns) - len(missing)))
        return result.failed() if missing else result.passed()
