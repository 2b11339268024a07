"""Oracle bulk loader. The rows go by array binding, so SQL*Loader is not needed."""

from collections.abc import Iterator, Sequence

import polars as pl

from pykitchen.api import (
    EMPTIES_TABLE,
    Batch,
    Column,
    Effects,
    Failure,
    KettleError,
    Output,
    Rejected,
    TableName,
    Type,
    Unsupported,
    locate,
    named,
    tag,
)
from pykitchen.db.writes import Send
from pykitchen.toolkit.database.bulk_loader import BulkLoader, LoaderSettings, Mapping
from pykitchen.values import text


class DateMapping(Mapping):
    date_mask: str = tag("date_mask", "Unless this is `DATETIME`, a Date loses its time.", inject="FIELD_DATEMASK")


class Settings(LoaderSettings):
    mappings: tuple[DateMapping, ...] = tag("mapping", "The columns to load.")
    action: str = tag("load_action", "`APPEND`, `INSERT` if empty, `REPLACE` or `TRUNCATE`.", inject="LOAD_ACTION")
    method: str = tag("load_method", "`MANUAL`, which only writes files, is refused.", inject="LOAD_METHOD")
    commit: int = tag("commit", "Rows to a commit.", default=100_000, variables=True, inject="COMMIT_SIZE")
    most_errors: int = tag("errors", "The most refused rows.", default=50, variables=True, inject="MAX_ERRORS")
    strict: bool = tag("fail_on_warning", "Fail at the end if any row was refused.", inject="FAIL_ON_WARNING")
    bad_file: str = tag("bad_file", "A file for the refused rows.", variables=True, inject="BAD_FILE")
    database: str = tag("dbname_override", "Another database.", variables=True, inject="DB_NAME_OVERRIDE")
    no_effect = (
        *("sqlldr", "control_file", "data_file", "log_file", "discard_file", "erase_files", "direct_path", "parallel"),
        *("bind_size", "read_size", "encoding", "character_set", "alt_rec_term", "fail_on_error"),
    )

    def validate(self) -> None:
        if self.method.upper() == "MANUAL":
            raise Unsupported("The load method MANUAL, which writes files for SQL*Loader, is not supported")


class OracleBulkLoader(BulkLoader[Settings]):
    ignored_injection_keys = (
        "BIND_SIZE", "CONTROL_FILE", "DATA_FILE", "DIRECT_PATH", "DISCARD_FILE", "ENCODING", "ERASE_FILES",
        "FAIL_ON_ERROR", "LOG_FILE", "ORACLE_CHARSET_NAME", "PARALLEL", "READ_SIZE", "RECORD_TERMINATOR", "SQLLDR_PATH",
    )  # fmt: skip
    keeps_going = True
    refusals = 0

    @staticmethod
    def effects(settings: Settings) -> Effects:
        table = TableName(settings.connection, settings.schema, settings.table)
        empties = settings.action.upper() in ("TRUNCATE", "REPLACE")
        return Effects(
            writes_tables=[table],
            requires={} if settings.database else {table: [each.column for each in settings.mappings]},
            writes_files=named(settings.bad_file),
            idempotent=empties,
            stays_because=EMPTIES_TABLE if empties else "",
        )

    def start(self) -> None:
        self.open(self.settings.commit, self.settings.database)

    def before_first_row(self) -> None:
        action = self.settings.action.upper()
        if action == "TRUNCATE":
            self.session.truncate(self.table)
        elif action == "REPLACE":
            self.session.execute(f"DELETE FROM {self.table.sql}")
        elif action == "INSERT" and self.session.fetch(f"SELECT 1 FROM {self.table.sql}", limit=1):
            raise KettleError(f"The load action INSERT needs an empty table, but {self.table.sql} has rows")

    def prepare(self, columns: list[Column]) -> Send:
        return super().prepare(list(map(_cut_to_day, columns, self.mapped)))

    def tolerates(self, failures: Sequence[Failure]) -> bool:
        return self.refusals + len(failures) <= self.settings.most_errors

    def refused(self, batch: Batch, failures: list[Failure]) -> Iterator[Output]:
        settings = self.settings
        for failure in failures:
            self.log.minimal(f"A row was not loaded: {failure.message}")
        if failures and settings.bad_file:
            self._save_bad(batch.select(self.positions).take([failure.row for failure in failures]))
        yield Rejected(batch, failures[max(settings.most_errors - self.refusals, 0) :])
        self.refusals += len(failures)

    def _save_bad(self, rows: Batch) -> None:
        frame = pl.DataFrame(rows.text_rows(), orient="row")
        lines = frame.write_csv(include_header=False, quote_style="non_numeric")
        with locate(self.settings.bad_file).write(append=self.refusals > 0) as stream:
            stream.write(lines.encode(text.charset(), text.bad_character_rule()))

    def finish(self) -> tuple[()]:
        super().finish()
        if self.refusals and self.settings.strict:
            raise KettleError(f"{self.refusals} row(s) were not loaded")
        return ()


def _cut_to_day(column: Column, mapping: DateMapping) -> Column:
    if column.field.type != Type.DATE or mapping.date_mask == "DATETIME":
        return column
    days = column.settled().but(mask="yyyy-MM-dd")
    return Column.parsed(days.field, days.texts())
