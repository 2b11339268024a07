"""HBase output: puts a row, or with a tuple mapping a cell, for each incoming row; or deletes rows by their keys."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from pykitchen.api import BadRows, Batch, Effects, Failure, Operator, Output, Tags, tag
from pykitchen.toolkit.hbase import cells
from pykitchen.toolkit.hbase.connection import Cluster, mapping_of
from pykitchen.toolkit.hbase.mapping import TableMapping, qualified

if TYPE_CHECKING:
    from pykitchen.net.hbase import Connection

T = TypeVar("T")
Put = dict[bytes, bytes]

_AT_ONCE = 2000


class Settings(Tags):
    no_effect = ("write_buffer_size",)

    cluster: Cluster = tag(".", "Where HBase is.")
    table: str = tag("target_table_name", "The table.", variables=True, required=True, inject="TARGET_TABLE_NAME")
    mapping_name: str = tag(
        "target_mapping_name", "A mapping that HBase holds.", variables=True, inject="TARGET_MAPPING_NAME"
    )
    mapping: TableMapping = tag("mapping", "Without one, the step's own.")
    deletes: bool = tag("delete_rows_by_key", "Delete the rows instead.", inject="DELETE_ROW_KEY")
    unlogged: bool = tag("disable_wal", "Bypass the write-ahead log.", inject="DISABLE_WRITE_TO_WAL")


class HBaseOutput(Operator[Settings]):
    error_code = "HBaseOutput002"
    ignored_injection_keys = ("HBASE_DEFAULT_XML_URL", "WRITE_BUFFER_SIZE")
    connection: "Connection | None" = None
    """Made when the first row has come, as in Kettle."""
    mapping: TableMapping

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(sends_to=settings.cluster.named)

    def process(self, batch: Batch) -> Iterator[Output]:
        settings = self.settings
        if not len(batch):
            yield batch
            return
        if not self.connection:
            self.connection = settings.cluster.connect(self)
            self.mapping = mapping_of(self.connection, settings.table, settings.mapping_name, settings.mapping)
        keys = self._keys(batch)
        puts = [] if settings.deletes else list(zip(keys, self._puts(batch), strict=True))
        for start in range(0, len(batch), _AT_ONCE):
            if settings.deletes:
                self.connection.delete(settings.table, keys[start : start + _AT_ONCE])
            else:
                self.connection.put(settings.table, puts[start : start + _AT_ONCE], not settings.unlogged)
            yield batch.slice(start, _AT_ONCE)

    def _keys(self, batch: Batch) -> list[bytes]:
        name = self.mapping.key_name
        keys = cells.encoded(batch[name], self.mapping.key_stored, is_key=True)
        code = "HBaseOutput004" if self.settings.deletes else "HBaseOutput001"
        return _filled(keys, Failure(0, "The row's key is null", name, code))

    def _puts(self, batch: Batch) -> list[Put]:
        if self.mapping.is_tuple:
            return self._of_tuples(batch)
        puts: list[Put] = [{} for _ in range(len(batch))]
        for column in batch.columns:
            if column.field.name != self.mapping.key_name:
                mapped = self.mapping.column(column.field.name)
                address = mapped.address
                for put, content in zip(puts, cells.encoded(column, mapped.stored), strict=True):
                    if content is not None:
                        put[address] = content
        return _filled(puts, Failure(0, "All of the row's columns are null, so HBase cannot store it", "Unknown"))

    def _of_tuples(self, batch: Batch) -> list[Put]:
        def required(name: str, values: Sequence[T | None]) -> list[T]:
            return _filled(values, Failure(0, f"The field [{name}] is null", name, "HBaseOutput003"))

        families = required("Family", batch["Family"].texts().to_list())
        columns = required("Column", batch["Column"].texts().to_list())
        values = required("Value", cells.encoded(batch["Value"], self.mapping.column("Value").stored))
        puts = [{qualified(*place): value} for *place, value in zip(families, columns, values, strict=True)]
        if batch.fields.find("Visibility") is not None and any(
            each.alias == "Visibility" for each in self.mapping.columns
        ):
            labels = cells.encoded(batch["Visibility"], self.mapping.column("Visibility").stored)
            for put, family, label in zip(puts, families, labels, strict=True):
                if label is not None:
                    put[qualified(family, "Visibility")] = label
        return puts


def _filled(values: Sequence[T | None], failure: Failure) -> list[T]:
    """The values, if none is empty."""
    if failures := [failure._replace(row=row) for row, value in enumerate(values) if not value]:
        raise BadRows(failures)
    return [value for value in values if value]
