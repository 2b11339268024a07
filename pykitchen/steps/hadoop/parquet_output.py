"""Parquet output: the listed fields, into one file."""

import importlib.util
from enum import Enum
from typing import Any

import polars as pl

from pykitchen import storage
from pykitchen.api import Batch, Column, Effects, FileWriter, MissingExtra, Tags, Unsupported, locate, tag
from pykitchen.core.errors import LoadError
from pykitchen.formats.columnar.stored import Kind, StoredField, stamp
from pykitchen.toolkit.files.single_output import WholeFile, claim

_INT96, _INTEGER_DECIMALS = ("16", "Int96"), ("8", "9")


def require() -> None:
    if not importlib.util.find_spec("pyarrow"):
        raise MissingExtra("Parquet", "parquet")


class Codec(Enum):
    NONE = "None"
    SNAPPY = "Snappy"
    GZIP = "GZIP"

    @classmethod
    def _missing_(cls, value: object) -> "Codec | None":
        return cls.NONE if str(value).upper() == "UNCOMPRESSED" else None


class ParquetField(StoredField):
    codes = {
        code: kind
        for codes, kind in {
            "1 bytearray": Kind.BYTES,
            "2": Kind.BOOLEAN,
            "3": Kind.DOUBLE,
            "4": Kind.FLOAT,
            "5 int32": Kind.INT,
            "7 8 9 10": Kind.DECIMAL,
            "11": Kind.DATE,
            "15 int64": Kind.LONG,
            "21 utf8": Kind.STRING,
            "16 int96 23 timestampmillis": Kind.TIMESTAMP,
        }.items()
        for code in codes.split()
    }
    usual_precision = 20

    def declared(self) -> Any:
        import pyarrow

        plain = {Kind.INT: "int32", Kind.LONG: "int64", Kind.BYTES: "binary", Kind.DATE: "date32", Kind.BOOLEAN: "bool"}
        if self.kind == Kind.DECIMAL:
            kind = pyarrow.decimal128(self.precision, self.scale)
        elif self.kind == Kind.TIMESTAMP:
            kind = pyarrow.timestamp("ms", "UTC")
        else:
            kind = pyarrow.type_for_alias(plain.get(self.kind, self.kind.value))
        return pyarrow.field(self.path, kind, self.nullable)

    def array(self, batch: Batch) -> Any:
        column = batch[self.source]
        values = self.values(Column(column.field.but(lazy=False), column.nulled()))
        if self.kind == Kind.DECIMAL:
            return values.cast(pl.Decimal(38, 0)).to_arrow().view(self.declared().type)
        return values.to_arrow().cast(self.declared().type)


class Settings(Tags):
    name: str = tag("filename", "The file, without its extension.", variables=True, required=True, inject="FILENAME")
    extension: str = tag("extension", "Its extension.", variables=True, inject="EXTENSION")
    overwrite: bool = tag("overrideOutput", "Replace an existing file.", inject="OVERRIDE_OUTPUT")
    add_date: bool = tag("dateInFilename", "Add `_yyyyMMdd` to the name.", inject="INC_DATE_IN_FILENAME")
    add_time: bool = tag("timeInFilename", "Add `_HHmmss` to the name.", inject="INC_TIME_IN_FILENAME")
    mask: str = tag("dateTimeFormat", "A mask to add instead.", variables=True, inject="DATE_FORMAT")
    codec: Codec = tag("compression", "The compression.", variables=True, inject="COMPRESSION")
    version: str = tag("parquetVersion", "`Parquet 1.0` or `Parquet 2.0`.", variables=True, inject="PARQUET_VERSION")
    dictionary: bool = tag("enableDictionary", "Use dictionary encoding.", inject="ENABLE_DICTIONARY")
    dictionary_kb: int = tag("dictPageSize", "KB in a dictionary page.", variables=True, inject="DICT_PAGE_SIZE")
    page_kb: int = tag("dataPageSize", "KB in a data page.", variables=True, inject="DATA_PAGE_SIZE")
    group_mb: int = tag("rowGroupSize", "MB in a row group; 32 if blank.", variables=True, inject="ROW_GROUP_SIZE")
    fields: tuple[ParquetField, ...] = tag("fields/field", "The file's columns.")

    def validate(self) -> None:
        require()
        storage.check(self.name)
        if not self.fields or len({field.path for field in self.fields}) < len(self.fields):
            raise LoadError("The fields must be listed, each with a name of its own")
        if len({field.type in _INT96 for field in self.fields if field.kind == Kind.TIMESTAMP}) > 1:
            raise Unsupported("Int96 and TimestampMillis fields in one file are not supported")

    @property
    def options(self) -> dict[str, Any]:
        second = "2" in self.version
        decimals = [field.type for field in self.fields if field.kind == Kind.DECIMAL]
        return {
            "version": "2.6" if second else "1.0",
            "data_page_version": "2.0" if second else "1.0",
            "compression": self.codec.value,
            "use_dictionary": self.dictionary,
            "dictionary_pagesize_limit": max(self.dictionary_kb, 0) << 10 or None,
            "data_page_size": max(self.page_kb, 0) << 10 or None,
            "use_deprecated_int96_timestamps": any(field.type in _INT96 for field in self.fields),
            "store_decimal_as_integer": all(code in _INTEGER_DECIMALS for code in decimals),
            "store_schema": False,
        }


class ParquetOutput(FileWriter[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(writes_files=[s.name], stays_because="its copies must not write to one file")

    def start(self) -> None:
        import pyarrow.parquet

        s = self.settings
        file = locate(s.name + stamp(s.mask, s.add_date, s.add_time) + (s.extension and f".{s.extension}"))
        file.parent.make_folder()
        self.file = WholeFile(self, claim(self, file), s.overwrite)
        self.schema = pyarrow.schema(field.declared() for field in s.fields)
        self.writer = self.resources.enter_context(
            pyarrow.parquet.ParquetWriter(self.file.stream, self.schema, **s.options)
        )
        self.held: list[Any] = []
        self.held_bytes = 0

    def process(self, batch: Batch) -> Batch:
        import pyarrow

        self.held.append(
            pyarrow.record_batch([field.array(batch) for field in self.settings.fields], schema=self.schema)
        )
        self.held_bytes += self.held[-1].nbytes + 1000
        if self.held_bytes >= (max(self.settings.group_mb, 0) or 32) << 20:
            self._write_group()
        self.counts.output += len(batch)
        return batch

    def finish(self) -> tuple[()]:
        self._write_group()
        self.writer.close()
        self.file.publish()
        return ()

    def _write_group(self) -> None:
        import pyarrow

        table = pyarrow.Table.from_batches(self.held, self.schema)
        if len(table):
            self.writer.write_table(table, len(table))
        self.held, self.held_bytes = [], 0
