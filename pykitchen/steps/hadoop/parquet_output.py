"""Parquet output: the listed fields, into one file.

>>> column = {"path": "size", "name": "size", "type": "Int32"}
>>> show(grid("size:Integer", [7]), step("ParquetOutput", filename="sizes.parquet", fields={"field": column}))
size
7
>>> import polars
>>> polars.read_parquet_schema("sizes.parquet")["size"]
Int32
"""

from enum import Enum
from typing import Any

from pykitchen import storage
from pykitchen.api import Batch, Effects, FileWriter, Tags, Unsupported, locate, tag
from pykitchen.core.errors import LoadError
from pykitchen.formats.columnar.parquet import ParquetField, require
from pykitchen.formats.columnar.stored import Kind, stamp
from pykitchen.toolkit.files.single_output import WholeFile, claim

_INT96 = ("16", "Int96")
_INTEGER_DECIMALS = ("8", "9")
_USUAL_GROUP_MB = 32
_BYTES_AROUND_A_BATCH = 1000


class Codec(Enum):
    NONE = "None"
    SNAPPY = "Snappy"
    GZIP = "GZIP"

    @classmethod
    def _missing_(cls, value: object) -> "Codec | None":
        return cls.NONE if str(value).upper() == "UNCOMPRESSED" else None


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
            "dictionary_pagesize_limit": self.dictionary_kb << 10 if self.dictionary_kb > 0 else None,
            "data_page_size": self.page_kb << 10 if self.page_kb > 0 else None,
            "use_deprecated_int96_timestamps": any(field.type in _INT96 for field in self.fields),
            "store_decimal_as_integer": all(code in _INTEGER_DECIMALS for code in decimals),
            "store_schema": False,
        }

    @property
    def group_bytes(self) -> int:
        megabytes = self.group_mb if self.group_mb > 0 else _USUAL_GROUP_MB
        return megabytes << 20


class ParquetOutput(FileWriter[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(writes_files=[settings.name], stays_because="its copies must not write to one file")

    def start(self) -> None:
        import pyarrow.parquet

        settings = self.settings
        extension = f".{settings.extension}" if settings.extension else ""
        file = locate(settings.name + stamp(settings.mask, settings.add_date, settings.add_time) + extension)
        file.parent.make_folder()
        self.file = WholeFile(self, claim(self, file), settings.overwrite)
        self.schema = pyarrow.schema(field.declared() for field in settings.fields)
        self.writer = self.resources.enter_context(
            pyarrow.parquet.ParquetWriter(self.file.stream, self.schema, **settings.options)
        )
        self.held: list[Any] = []
        self.held_bytes = 0

    def process(self, batch: Batch) -> Batch:
        import pyarrow

        arrays = [field.array(batch) for field in self.settings.fields]
        records = pyarrow.record_batch(arrays, schema=self.schema)
        self.held.append(records)
        self.held_bytes += records.nbytes + _BYTES_AROUND_A_BATCH
        if self.held_bytes >= self.settings.group_bytes:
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
        self.held = []
        self.held_bytes = 0
