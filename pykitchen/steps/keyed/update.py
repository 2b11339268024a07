"""Update: changes the rows of a table that match each row's keys."""

import polars as pl

from pykitchen.api import Batch, Column, ConnectionName, Effects, Field, Fields, TableName, Tags, Type, tag
from pykitchen.db.keyed.merge import Action, Finding, Merge, Rule
from pykitchen.toolkit.keyed.settings import Key, Value, sets_of, where_of
from pykitchen.toolkit.keyed.writing import MergingStep, Outcome


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.", inject="CONNECTIONNAME")
    schema: str = tag("lookup/schema", "The table's schema.", variables=True, inject="SCHEMA_NAME")
    table: str = tag("lookup/table", "The table.", variables=True, inject="TABLE_NAME")
    commit: int = tag("commit", "Updates to a commit; 0 commits each.", variables=True, inject="COMMIT_SIZE")
    use_batch: bool = tag("use_batch", "A key with an uncommitted update is always updated.", inject="BATCH_UPDATE")
    skip_lookup: bool = tag("skip_lookup", "Update without looking first.", inject="SKIP_LOOKUP")
    ignore_missing: bool = tag("error_ignored", "A key that is not found is no error.", inject="IGNORE_LOOKUP_FAILURE")
    flag: str = tag("ignore_flag_field", "A Boolean field to add: whether the key was found.", inject="FLAG_FIELD")
    keys: tuple[Key, ...] = tag("lookup/key", "The conditions that find a row.")
    values: tuple[Value, ...] = tag("lookup/value", "The columns to write.")


class Update(MergingStep[Settings]):
    error_code = "UPD001"

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(writes_tables=[TableName(s.connection, s.schema, s.table)])

    def start(self) -> None:
        self.open(self.settings.connection, self.settings.commit)

    def bind(self, fields: Fields) -> None:
        s = self.settings
        table = self.writer.dialect.table(s.schema, s.table)
        looking = Rule(missing=Action.NOTHING if s.ignore_missing else Action.REJECT, changed=Action.UPDATE)
        self.merge = Merge(
            self.writer,
            table,
            where_of(s.keys, self.session, table, fields),
            inserted=(),
            updated=sets_of(list({v.column.lower(): v for v in s.values}.values()), self.session, table, fields),
            rules=[Rule(without_looking=Action.UPDATE) if s.skip_lookup else looking],
            batched=s.use_batch and not s.skip_lookup and self.writer.commits.size > 1,
        )

    def looked(self, outcome: Outcome) -> int:
        return len(outcome.findings) if self.settings.skip_lookup else super().looked(outcome)

    def passed(self, rows: Batch, outcome: Outcome) -> Batch:
        if self.settings.flag:
            found = pl.Series(outcome.findings, dtype=pl.Int8) != int(Finding.MISSING)
            rows = rows.add(Column(Field(self.settings.flag, Type.BOOLEAN), found))
        return super().passed(rows, outcome)
