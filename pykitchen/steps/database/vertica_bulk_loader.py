"""Vertica bulk loader. The rows go by the ordinary bulk inserts of the connection's dialect."""

from collections.abc import Iterator

from pykitchen.api import (
    Batch,
    Effects,
    Failure,
    Fields,
    KettleError,
    Output,
    Rejected,
    TableName,
    Tags,
    locate,
    named,
    tag,
)
from pykitchen.db.writes import Traces
from pykitchen.toolkit.database.bulk_loader import BulkLoader, LoaderSettings

_KEYS = {"connection": "CONNECTIONNAME", "schema": "SCHEMANAME", "table": "TABLENAME"}


class Mapping(Tags):
    column: str = tag("column_name", "The table's column.", inject="FIELDDATABASE")
    field: str = tag("stream_name", "The field stored in it.", inject="FIELDSTREAM")


class Settings(LoaderSettings, inject=_KEYS):
    listed: bool = tag("specify_fields", "Store the listed fields; otherwise all, in the order of the columns.")
    mappings: tuple[Mapping, ...] = tag("fields/field", "The listed fields.")  # type: ignore[assignment]
    abort: bool = tag("abort_on_error", "Fail at a refused row.", inject="ABORTONERROR")
    reasons_file: str = tag(
        "exceptions_filename", "A file for why rows were refused.", variables=True, inject="EXCEPTIONSFILENAME"
    )
    rows_file: str = tag(
        "rejected_data_filename", "A file for those rows.", variables=True, inject="REJECTEDDATAFILENAME"
    )
    no_effect = ("direct", "stream_name")


class VerticaBulkLoader(BulkLoader[Settings]):
    ignored_injection_keys = ("DIRECT", "STREAMNAME")

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(
            writes_tables=[TableName(s.connection, s.schema, s.table)], writes_files=named(s.reasons_file, s.rows_file)
        )

    def start(self) -> None:
        self.open()
        self.keeps_going = not self.settings.abort

    def mappings(self, fields: Fields) -> tuple[Mapping, ...]:
        if self.settings.listed:
            return self.settings.mappings
        columns = self.table.columns
        if len(fields) > len(columns):
            raise KettleError(f"The rows have {len(fields)} fields, but {self.table.sql} only {len(columns)} columns")
        return tuple(Mapping(column=c.sql, field=name) for c, name in zip(columns, fields.names, strict=False))

    def traces(self, values: Batch) -> Traces:
        """Vertica has no triggers, and its generated keys have gaps anyway."""
        return Traces.NONE

    def refused(self, batch: Batch, failures: list[Failure]) -> Iterator[Output]:
        s, reasons = self.settings, [failure.message for failure in failures]
        rows = batch.take([failure.row for failure in failures]).text_rows()
        for name, lines in ((s.reasons_file, reasons), (s.rows_file, ["|".join(v or "" for v in row) for row in rows])):
            if name and lines:
                with locate(name).write(append=True) as stream:
                    stream.write("".join(f"{line}\n" for line in lines).encode())
        if s.abort:
            yield Rejected(batch, failures)
        for reason in reasons:
            self.log.minimal(f"A row was not loaded: {reason}")
