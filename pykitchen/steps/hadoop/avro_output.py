"""Avro output: the listed fields, into a container file."""

import json
import re
import sys
from typing import Any

import polars as pl

from pykitchen import storage
from pykitchen.api import Batch, Effects, Field, Fields, File, FileWriter, Tags, locate, named, tag
from pykitchen.core.errors import LoadError
from pykitchen.formats.avro import avro_schema
from pykitchen.formats.avro.avro_encoding import Container, twos_complement
from pykitchen.formats.columnar.stored import Kind, StoredField, stamp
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


def check_names(names: list[str]) -> None:
    """Java's Avro, which Hive reads with, allows the letters of any script."""
    if not names:
        raise LoadError("No fields are listed")
    for position, name in enumerate(names):
        if not re.fullmatch(r"(?!\d)\w+", name):
            raise LoadError(f"[{name}] is no Avro name: use letters, digits and _, and do not start with a digit")
        if name in names[:position]:
            raise LoadError(f"The Avro field [{name}] is listed twice")


def tell_hive(file: File, names: list[str]) -> None:
    """So that it can refuse to load the file into columns of another case."""
    capitalised = [name for name in names if name != name.lower()]
    if capitalised or "pykitchen.db.hive.avro" in sys.modules:  # it may know an older file of this name
        from pykitchen.db.hive import avro as hive_avro

        hive_avro.note_written(file, capitalised)


class AvroOutput(FileWriter[Settings]):
    container: Container | None = None

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(
            writes_files=[s.name, *named(s.schema_file)], stays_because="its copies must not write to one file"
        )

    def start(self) -> None:
        s = self.settings
        self.stamp = stamp(s.mask, s.add_date, s.add_time)
        self.sources = [Field(field.source) for field in s.fields]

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
        s = self.settings
        if not self.container:
            check_names(s.record.split(".")[-1:])
            schema = {"namespace": s.namespace, "type": "record", "name": s.record} | ({"doc": s.doc} if s.doc else {})
            declared = schema | {"fields": list(map(AvroField.schema, s.fields, self.sources))}
            avro_schema.parse(json.dumps(declared), "The list of fields")
            self.files = [WholeFile(self, claim(self, self._stamped(s.name)), s.overwrite)]
            if s.schema_file:
                self.files.append(WholeFile(self, self._stamped(s.schema_file)))
                self.files[1].stream.write(json.dumps(declared, indent=2, ensure_ascii=False).encode())
            codec = s.codec.strip().lower()
            self.container = Container(
                self.files[0].stream, declared, codec if codec in ("deflate", "snappy") else "null"
            )
        return self.container

    def _stamped(self, name: str) -> File:
        stem = name.removesuffix(".avro")
        return locate(stem.rstrip("/") + self.stamp + name[len(stem) :])
