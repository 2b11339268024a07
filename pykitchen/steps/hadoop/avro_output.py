"""Avro output: the listed fields, into a container file.

>>> names = dict(namespace="shop", recordName="size", fields={"field": {"path": "cm", "name": "size", "type": "Int"}})
>>> show(grid("size:Integer", [7]), step("AvroOutput", filename="sizes.avro", **names))
size
7
>>> import fastavro
>>> with open("sizes.avro", "rb") as file:
...     list(fastavro.reader(file))
[{'cm': 7}]
"""

import json
from typing import Any

import polars as pl

from pykitchen import storage
from pykitchen.api import Batch, Effects, Field, Fields, File, FileWriter, Tags, locate, named, tag
from pykitchen.formats.avro import avro_schema
from pykitchen.formats.avro.avro_encoding import Container, twos_complement
from pykitchen.formats.columnar.stored import Kind, StoredField, stamp
from pykitchen.toolkit.avro.names import check_names, tell_hive
from pykitchen.toolkit.files.single_output import WholeFile, claim

_BENEATH = {Kind.DECIMAL: "bytes", Kind.DATE: "int", Kind.TIMESTAMP: "long"}


class AvroField(StoredField):
    codes = {
        "1": Kind.BOOLEAN,
        "2": Kind.INT,
        "3": Kind.LONG,
        "4": Kind.FLOAT,
        "5": Kind.DOUBLE,
        "6": Kind.BYTES,
        "7": Kind.STRING,
        "13": Kind.DECIMAL,
        "14": Kind.DATE,
        "17": Kind.TIMESTAMP,
    }
    usual_precision = 10

    def schema(self, source: Field) -> dict[str, Any]:
        kind: Any = self.kind.value
        if self.kind in _BENEATH:
            kind = {"logicalType": kind, "type": _BENEATH[self.kind]}
        if self.kind == Kind.DECIMAL:
            kind |= {"precision": self.precision, "scale": self.scale}
        declared = {"name": self.path, "type": ["null", kind] if self.nullable else kind}
        if self.default:  # it must have the type of a union's first branch
            value = None if self.nullable else self._encodable(self.default_value(source)).item()
            declared["default"] = value.decode("latin-1") if isinstance(value, bytes) else value
        return declared

    def column(self, batch: Batch) -> pl.Series:
        values: pl.Series = self._encodable(self.values(batch[self.source]))
        return values.alias(self.path)

    def _encodable(self, values: Any) -> Any:
        return twos_complement(values) if self.kind == Kind.DECIMAL else values


class Settings(Tags):
    name: str = tag("filename", "The file.", variables=True, required=True, inject="FILENAME")
    overwrite: bool = tag("overrideOutput", "Replace an existing file.", default=True, inject="OVERRIDE_OUTPUT")
    codec: str = tag("compression", "`Deflate`, `Snappy` or none.", variables=True, inject="OPTIONS_COMPRESSION")
    add_date: bool = tag("dateInFileName", "Add `_yyyyMMdd` to the name.", inject="OPTIONS_DATE_IN_FILE_NAME")
    add_time: bool = tag("timeInFileName", "Add `_HHmmss` to the name.", inject="OPTIONS_TIME_IN_FILE_NAME")
    mask: str = tag("dateTimeFormat", "A mask to add instead.", variables=True, inject="OPTIONS_DATE_FORMAT")
    schema_file: str = tag("schemaFilename", "A file for the schema.", variables=True, inject="SCHEMA_FILENAME")
    namespace: str = tag("namespace", "The namespace.", variables=True, required=True, inject="SCHEMA_NAMESPACE")
    record: str = tag("recordName", "The record's name.", variables=True, required=True, inject="SCHEMA_RECORD_NAME")
    doc: str = tag("docValue", "What the record is.", variables=True, inject="SCHEMA_DOC_VALUE")
    fields: tuple[AvroField, ...] = tag("fields/field", "The record's fields.")

    def validate(self) -> None:
        storage.check(self.name)
        check_names([field.path for field in self.fields])


class AvroOutput(FileWriter[Settings]):
    container: Container | None = None
    files: list[WholeFile]
    """The data's, and then the schema's if it has one."""

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            writes_files=[settings.name, *named(settings.schema_file)],
            stays_because="its copies must not write to one file",
        )

    def start(self) -> None:
        settings = self.settings
        self.stamp = stamp(settings.mask, settings.add_date, settings.add_time)
        self.sources = [Field(field.source) for field in settings.fields]

    def bind(self, fields: Fields) -> None:
        self.sources = [fields.named(field.source) for field in self.settings.fields]

    def process(self, batch: Batch) -> Batch:
        fields = self.settings.fields
        if len(batch):
            self._container().write_columns(pl.DataFrame([field.column(batch) for field in fields]))
        return batch.select(field.source for field in fields)

    def finish(self) -> tuple[()]:
        self._container().flush()
        for file in reversed(self.files):
            file.publish()
        tell_hive(self.files[0].file, [field.path for field in self.settings.fields])
        return ()

    def _container(self) -> Container:
        """Opened once the incoming fields are known, since their masks spell the defaults."""
        if not self.container:
            self.container = self._new_container()
        return self.container

    def _new_container(self) -> Container:
        settings = self.settings
        schema = self._schema()
        data_file = WholeFile(self, claim(self, self._stamped(settings.name)), settings.overwrite)
        self.files = [data_file]
        if settings.schema_file:
            schema_file = WholeFile(self, self._stamped(settings.schema_file))
            schema_file.stream.write(json.dumps(schema, indent=2, ensure_ascii=False).encode())
            self.files.append(schema_file)
        codec = settings.codec.strip().lower()
        return Container(data_file.stream, schema, codec if codec in ("deflate", "snappy") else "null")

    def _schema(self) -> dict[str, Any]:
        settings = self.settings
        check_names([settings.record.rpartition(".")[2]])
        schema: dict[str, Any] = {"namespace": settings.namespace, "type": "record", "name": settings.record}
        if settings.doc:
            schema["doc"] = settings.doc
        schema["fields"] = list(map(AvroField.schema, settings.fields, self.sources))
        avro_schema.parse(json.dumps(schema), "The list of fields")
        return schema

    def _stamped(self, name: str) -> File:
        stem = name.removesuffix(".avro")
        return locate(stem.rstrip("/") + self.stamp + name[len(stem) :])
