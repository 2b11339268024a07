"""Evaluate rows number in a table: true if a table or query has the wanted number of rows.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> empty = entry("EVAL_TABLE_CONTENT", connection="db", tablename="city", success_condition="rows_count_equal")
>>> passes(empty, connections=[db.connection()])
False
"""

from dataclasses import replace

from pykitchen.api import Effects, Entry, Result
from pykitchen.core.variables import is_true
from pykitchen.toolkit.database.row_count import RowCount


class EvaluateRows(Entry[RowCount]):
    @staticmethod
    def effects(settings: RowCount) -> Effects:
        return settings.effects(only_tests=True)

    def run(self, previous: Result) -> Result:
        settings = self.settings
        session = self.connect(settings.connection)
        self.so_far = settings.with_rows(previous)
        count, holds, rows = settings.counted(session, self.variables)
        self.log.detailed(f"{count} row(s) were counted")
        result = settings.with_rows(previous, rows).but(counts=replace(previous.counts, read=count))
        as_error = is_true(self.variables.get("KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES"))
        errors = 1 if as_error else 0
        return result.passed() if holds else result.failed(errors)
