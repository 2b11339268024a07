"""The marketplace's Avro output: nested records, into a file or a field, under a schema of its own or a given one.

>>> city = {"name": "city", "avroname": "address.city", "avrotype": 6, "nullable": False}
>>> how = dict(output_type="JsonField", output_field_name="record", create_schema_file=True, recordname="person")
>>> show(grid("city", ["Oslo"]), step("AvroOutputPlugin", **how, fields={"field": city}))
city | record
Oslo | {"address":{"city":"Oslo"}}
"""

import json
import re
from enum import Enum

import polars as pl
from fastavro.schema import expand_schema

from pykitchen import storage
from pykitchen.api import (
    Batch,
    Column,
    Effects,
    Field,
    File,
    FileWriter,
    KettleError,
    Tags,
    Type,
    locate,
    named,
    tag,
)
from pykitchen.core.errors import LoadError
from pykitchen.formats.avro import avro_encoding, avro_schema
from pykitchen.formats.avro.avro_encoding import Container
from pykitchen.formats.avro.avro_schema import Schema
from pykitchen.toolkit.avro.names import check_names, tell_hive
from pykitchen.toolkit.avro.nested import TYPES, Listed, Record, places
from pykitchen.toolkit.files.file_names import OutputName
from pykitchen.toolkit.files.single_output import WholeFile, claim


class Destination(Enum):
    FILE = "BinaryFile"
    BINARY_FIELD = "BinaryField"
    JSON_FIELD = "JsonField"


class Codec(Enum):
    NONE = "none"
    DEFLATE = "deflate"
    SNAPPY = "snappy"


class Name(OutputName):
    name: str = tag("filename", "The file.", variables=True, inject="FILENAME")


class Settings(Tags):
    destination: Destination = tag("output_type", "Where the records go.", inject="OUTPUT_TYPE")
    target: str = tag("output_field_name", "The field for them.", variables=True, inject="OUTPUT_FIELD_NAME")
    file: Name = tag(".", "The file for them.")
    codec: Codec = tag("compressiontype", "Its compression.", inject="COMPRESSION_CODEC")
    make_folder: bool = tag("create_parent_folder", "Create its folder.", default=True, inject="CREATE_PARENT_FOLDER")
    to_result: bool = tag(
        "file/add_to_result_filenames|add_to_result_filenames", "Add it to the result files.", default=True
    )
    own_schema: bool = tag("create_schema_file", "Make the schema from the fields.", inject="AUTO_CREATE_SCHEMA")
    save_schema: bool = tag("write_schema_file", "Write that schema to a file.", inject="WRITE_SCHEMA_TO_FILE")
    schema_file: str = tag("schemafilename", "The schema's file.", variables=True, inject="SCHEMA_FILENAME")
    namespace: str = tag("namespace", "The made schema's namespace.", inject="AVRO_NAMESPACE")
    record: str = tag("recordname", "Its record's name.", inject="AVRO_RECORD_NAME")
    doc: str = tag("doc", "What the record is.", inject="AVRO_DOC")
    fields: tuple[Listed, ...] = tag("fields/field", "The fields.")
    stored_as = {"add_date": "file_add_date", "add_time": "file_add_time"}

    def validate(self) -> None:
        storage.check(self.file.name)
        if not self.fields:
            raise LoadError("No fields are listed")
        if self.own_schema and any(TYPES[field.code] == "enum" for field in self.fields):
            raise LoadError("An enum needs a schema file that lists its symbols")

    def schema(self, under: tuple[str, ...] = ()) -> Schema:
        """The record at this path. A nested one is nullable if all its fields are."""
        depth = len(under)
        members = []
        inside = [field for field in self.fields if field.path[:depth] == under and len(field.path) > depth]
        for name in dict.fromkeys(field.path[depth] for field in inside):
            group = [field for field in inside if field.path[depth] == name]
            leaves = [field for field in group if len(field.path) == depth + 1]
            check_names([name] * len(group) if leaves else [name])  # a value's name may stand only once
            member = TYPES[leaves[0].code] if leaves else self.schema((*under, name))
            nullable = all(field.nullable for field in group)
            members.append({"name": name, "type": ["null", member] if nullable else member})
        name = re.sub(r"\W", "_", ".".join(under), flags=re.ASCII) or self.record
        check_names(name.split(".")[-1:])
        doc = f"Auto generated for path {'.'.join(under)}" if under else self.doc
        described = {"type": "record", "name": name, "namespace": self.namespace, "doc": doc, "fields": members}
        return {key: value for key, value in described.items() if value}


class AvroOutputPlugin(FileWriter[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        saved = named(settings.schema_file) if settings.own_schema and settings.save_schema else []
        written = [settings.file.name] if settings.destination == Destination.FILE else []
        return Effects(
            reads_files=[] if settings.own_schema else named(settings.schema_file),
            writes_files=written + saved,
            stays_because="its copies must not write to one file",
        )

    def start(self) -> None:
        settings = self.settings
        self.files: list[WholeFile] = []
        if settings.own_schema:
            text = json.dumps(settings.schema(), indent=2).encode()
        else:
            text = locate(settings.schema_file).read_bytes()
        self.declared = avro_schema.parse(text, settings.schema_file or "The list of fields")
        self.schema = expand_schema(self.declared)
        self.is_flat = avro_encoding.is_flat(self.declared)
        self.listed = {field.path: field for field in settings.fields}
        if unknown := self.listed.keys() - places(self.schema):
            raise KettleError(f"The schema {settings.schema_file} has no field [{'.'.join(min(unknown))}]")
        if settings.own_schema and settings.save_schema:
            self.files.append(WholeFile(self, self._named(settings.schema_file)))
            self.files[-1].stream.write(text)
        if settings.destination == Destination.FILE:
            self.files.append(WholeFile(self, claim(self, self._named(settings.file.name))))
            codec = "null" if settings.codec == Codec.NONE else settings.codec.value
            self.container = Container(self.files[-1].stream, self.declared, codec)

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        record = Record(batch, self.listed)
        if settings.destination == Destination.JSON_FIELD:
            return batch.add(Column(Field(settings.target), record.json(self.schema).struct.json_encode()))
        if settings.destination == Destination.BINARY_FIELD:
            return batch.add(Column(Field(settings.target, Type.BINARY), self._datums(record)))
        if self.is_flat:
            self.container.write_columns(record.columns(self.schema))
        else:
            self.container.write_records(record.values(self.schema))
        return batch

    def _datums(self, record: Record) -> pl.Series:
        if self.is_flat:
            return avro_encoding.datums_of_columns(self.declared, record.columns(self.schema))
        return avro_encoding.datums_of_records(self.declared, record.values(self.schema))

    def finish(self) -> tuple[()]:
        to_file = self.settings.destination == Destination.FILE
        if to_file:
            self.container.flush()
        for file in self.files:
            file.publish()
        if to_file:
            tell_hive(self.files[-1].file, [path[0] for path in places(self.schema) if len(path) == 1])
        if to_file and self.settings.to_result:
            self.add_result_file(self.files[-1].file)
        return ()

    def _named(self, name: str) -> File:
        extension = "".join(re.findall(r"\.[^./\\]*$", name))
        file = locate(self.settings.file.stem(self.copy, name=name.removesuffix(extension)) + extension)
        if self.settings.make_folder:
            file.parent.make_folder()
        return file
