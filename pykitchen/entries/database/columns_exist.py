"""Columns exist in a table: true if it has all that are listed."""

from dataclasses import replace

from pykitchen.api import Effects, Entry, KettleError, Result, TableName, tag
from pykitchen.toolkit.database.table_settings import TableSettings


class Settings(TableSettings):
    columns: tuple[str, ...] = tag("fields/field/name", "The columns.", variables=True)


class ColumnsExist(Entry[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(reads_tables=[TableName(s.connection, s.schema, s.table)], only_tests=True)

    def run(self, previous: Result) -> Result:
        s, session = self.settings, self.connect(self.settings.connection)
        if (fields := session.visible_fields(s.schema, s.table)) is None:
            raise KettleError(f"The table [{s.table}] does not exist")
        missing = [name for name in s.columns if not session.has_column(fields, name)]
        for name in missing:
            self.log.error(f"The table [{s.table}] has no column [{name}]")
        result = previous.but(counts=replace(previous.counts, written=len(s.columns) - len(missing)))
        return result.failed() if missing else result.passed()
