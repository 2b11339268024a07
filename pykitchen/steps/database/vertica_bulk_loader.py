"""Vertica bulk loader. The rows go by the ordinary bulk inserts of the connection's dialect.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> load = step("VerticaBulkLoader", connection="db", table="city")
>>> show(grid("id:Integer, name", [(2, "Bonn")]), load, connections=[db.connection()])
id | name
2 | Bonn
>>> db("select * from city")
[(1, 'Köln'), (2, 'Bonn')]
"""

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
    def effects(settings: Settings) -> Effects:
        table = TableName(settings.connection, settings.schema, settings.table)
        return Effects(
            writes_tables=[table],
            requires={table: [each.column for each in settings.mappings] if settings.listed else []},
            writes_files=named(settings.reasons_file, settings.rows_file),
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
        pairs = zip(columns, fields.names, strict=False)
        return tuple(Mapping(column=column.sql, field=name) for column, name in pairs)

    def traces(self, values: Batch) -> Traces:
        """Vertica has no triggers, and its generated keys have gaps anyway."""
        return Traces.NONE

    def refused(self, batch: Batch, failures: list[Failure]) -> Iterator[Output]:
        settings = self.settings
        reasons = [failure.message for failure in failures]
        rows = batch.take([failure.row for failure in failures]).text_rows()
        _append(settings.reasons_file, reasons)
        _append(settings.rows_file, ["|".join(value or "" for value in row) for row in rows])
        if settings.abort:
            yield Rejected(batch, failures)
        for reason in reasons:
            self.log.minimal(f"A row was not loaded: {reason}")


def _append(file: str, lines: list[str]) -> None:
    if file and lines:
        with locate(file).write(append=True) as stream:
            stream.write("".join(f"{line}\n" for line in lines).encode())
