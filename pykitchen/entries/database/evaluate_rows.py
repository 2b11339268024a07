"""Evaluate rows number in a table: true if a table or query has the wanted number of rows."""

from dataclasses import replace

from pykitchen.api import Effects, Entry, Result, SqlText, TableName
from pykitchen.core.variables import is_true
from pykitchen.toolkit.database.row_count import RowCount


class EvaluateRows(Entry[RowCount]):
    @staticmethod
    def effects(s: RowCount) -> Effects:
        return Effects(
            reads_tables=[] if s.custom else [TableName(s.connection, s.schema, s.table)],
            queries=[SqlText(s.connection, s.sql, s.expand)] if s.custom else [],
            only_tests=True,
        )

    def run(self, previous: Result) -> Result:
        s = self.settings
        session = self.connect(s.connection)
        self.so_far = s.with_rows(previous)
        count, holds, rows = s.counted(session, self.variables)
        self.log.detailed(f"{count} row(s) were counted")
        result = s.with_rows(previous, rows).but(counts=replace(previous.counts, read=count))
        as_error = is_true(self.variables.get("KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES"))
        return result.passed() if holds else result.failed(int(as_error))
