"""Vertica bulk loader. The rows go by the ordinary bulk inserts of the connection's dialect."""

from collections.abc import Iterator

from pykitchen.api import Batch, Failure, Fields, Output, Rejected, locate, tag
from pykitchen.steps.database.bulk_loader import BulkLoader, LoaderSettings
from pykitchen.steps.database.table_output import Mapping


class Settings(LoaderSettings):
    listed: bool = tag("specify_fields", "Store only the listed fields.")
    fields: tuple[Mapping, ...] = tag("fields/field", "The listed fields.")
    abort: bool = tag("abort_on_error", "Fail at a refused row.", inject="ABORT_ON_ERROR")
    reasons_file: str = tag("exceptions_filename", "A file for why rows were refused.", variables=True)
    rows_file: str = tag("rejected_data_filename", "A file for those rows.", variables=True)
    no_effect = ("direct", "stream_name")


class VerticaBulkLoader(BulkLoader[Settings]):
    def start(self) -> None:
        self.open()
        self.keeps_going = not self.settings.abort

    def mappings(self, fields: Fields) -> tuple[Mapping, ...]:
        s = self.settings
        return s.fields if s.listed else tuple(Mapping(column=name, field=name) for name in fields.names)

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
