"""The marketplace's Avro output: nested records, into a file or a field, under a schema of its own or a given one."""

import json
import re
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any

import polars as pl
from fastavro.schema import expand_schema

from pykitchen import storage
from pykitchen.api import (
    BadRows,
    Batch,
    Column,
    Effects,
    Failure,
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
from pykitchen.formats.avro.avro_schema import Schema, branches, kind
from pykitchen.formats.columnar.stored import Kind, physical, refuse_nulls
from pykitchen.steps.hadoop.avro_output import check_names, tell_hive
from pykitchen.toolkit.files.file_names import OutputName
from pykitchen.toolkit.files.single_output import WholeFile, claim

_TYPES = dict(enumerate(("boolean", "double", "float", "int", "long", "string", "enum"), 1))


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


class Listed(Tags):
    source: str = tag("name", "The incoming field.", required=True, inject="STREAM_NAME")
    place: str = tag("avroname", "Its place in the record, such as `address.city`.", inject="AVRO_PATH")
    code: int = tag("avrotype", "1 boolean, 2 double, 3 float, 4 int, 5 long, 6 string, 7 enum.", inject="AVRO_TYPE")
    nullable: bool = tag("nullable", "Whether it may be null.", default=True, inject="NULLABLE")

    def validate(self) -> None:
        if self.code not in _TYPES:
            raise LoadError(f"The field [{self.source}] has no Avro type")

    @property
    def path(self) -> tuple[str, ...]:
        return tuple((self.place or self.source).removeprefix("$.").split("."))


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

    def validate(self) -> None:
        storage.check(self.file.name)
        if not self.fields:
            raise LoadError("No fields are listed")
        if self.own_schema and any(_TYPES[field.code] == "enum" for field in self.fields):
            raise LoadError("An enum needs a schema file that lists its symbols")

    def schema(self, under: tuple[str, ...] = ()) -> Schema:
        """The record at this path. A nested one is nullable if all its fields are."""
        depth, members = len(under), list[Schema]()
        inside = [field for field in self.fields if field.path[:depth] == under and len(field.path) > depth]
        for name in dict.fromkeys(field.path[depth] for field in inside):
            group = [field for field in inside if field.path[depth] == name]
            leaves = [field for field in group if len(field.path) == depth + 1]
            check_names([name] * (len(group) if leaves else 1))
            member = _TYPES[leaves[0].code] if leaves else self.schema((*under, name))
            members.append({"name": name, "type": ["null", member] if all(f.nullable for f in group) else member})
        name = re.sub(r"\W", "_", ".".join(under), flags=re.ASCII) or self.record
        check_names(name.split(".")[-1:])
        doc = f"Auto generated for path {'.'.join(under)}" if under else self.doc
        described = {"type": "record", "name": name, "namespace": self.namespace, "doc": doc, "fields": members}
        return {key: value for key, value in described.items() if value}


class _Record:
    """Lays a batch's columns out under a schema."""

    def __init__(self, batch: Batch, listed: Mapping[tuple[str, ...], Listed]) -> None:
        self.batch, self.listed = batch, listed

    def columns(self, schema: Schema) -> pl.DataFrame:
        """For a flat record."""
        columns = {}
        for member in schema["fields"]:
            _, values = self._resolved(member["type"], (member["name"],))
            columns[member["name"]] = pl.Series().clear(len(self.batch)) if values is None else values
        return pl.DataFrame(columns)

    def values(self, schema: Schema, path: tuple[str, ...] = ()) -> list[Any]:
        """As fastavro takes them: in a union, a value is a pair with its branch's name."""
        chosen, column = self._resolved(schema, path)
        if kind(chosen) == "record":
            members = {each["name"]: self.values(each["type"], (*path, each["name"])) for each in chosen["fields"]}
            values = [dict(zip(members, row, strict=True)) for row in zip(*members.values(), strict=True)]
        elif column is None:
            return [None] * len(self.batch)
        else:
            values = column.to_list()
        if not isinstance(schema, list):
            return values
        label = _label(chosen)
        return [None if value is None else (label, value) for value in values]

    def json(self, schema: Schema, path: tuple[str, ...] = ()) -> pl.Series:
        """Structs that print as Avro's JSON encoding, in which a union names its branch."""
        chosen, values = self._resolved(schema, path)
        if kind(chosen) == "record":
            members = {each["name"]: self.json(each["type"], (*path, each["name"])) for each in chosen["fields"]}
            values = pl.DataFrame(members).to_struct()
        if values is None:
            return pl.Series(dtype=pl.String).clear(len(self.batch))
        if not isinstance(schema, list):
            return values
        labelled = values.to_frame(_label(chosen)).to_struct()
        return pl.select(pl.when(values.is_not_null()).then(labelled)).to_series()

    def _resolved(self, schema: Schema, path: tuple[str, ...]) -> tuple[Schema, pl.Series | None]:
        """The branch that a place in the record takes, and its values if a field fills it."""
        field = self.listed.get(path)
        is_parent = any(other[: len(path)] == path for other in self.listed)
        wanted = _TYPES[field.code] if field else "record" if is_parent else "null"
        options = [branch for branch in branches(schema) if kind(branch) == wanted]
        if field and not options:  # Java's writer casts any number to the schema's type
            options = [branch for branch in branches(schema) if kind(branch) in _TYPES.values()]
        if not options:
            problem = f"has no {wanted} at" if is_parent else "allows no null, and no field is listed, for"
            raise KettleError(f"The schema {problem} [{'.'.join(path)}]")
        chosen = options[0]
        if not field:
            return chosen, None
        values = physical(self.batch[field.source], Kind(kind(chosen).replace("enum", "string")))
        if "null" not in map(kind, branches(schema)):
            refuse_nulls(values, field.source, "Make it nullable.")
        return chosen, _symbols(values, chosen["symbols"], field.source) if kind(chosen) == "enum" else values


def _label(branch: Schema) -> str:
    return str(branch["name"]) if kind(branch) in ("record", "enum") else kind(branch)


def _symbols(texts: pl.Series, symbols: list[str], field: str) -> pl.Series:
    values = texts.cast(pl.Enum(symbols), strict=False)
    if rows := (values.is_null() & texts.is_not_null()).arg_true().to_list():
        raise BadRows([Failure(row, f"[{texts[row]}] is none of {', '.join(symbols)}", field) for row in rows])
    return values


def _places(schema: Schema, under: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    yield under
    for record in (branch for branch in branches(schema) if kind(branch) == "record"):
        for member in record["fields"]:
            yield from _places(member["type"], (*under, member["name"]))


class AvroOutputPlugin(FileWriter[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        saved = named(s.schema_file) if s.own_schema and s.save_schema else []
        written = [s.file.name] if s.destination == Destination.FILE else []
        return Effects(
            reads_files=[] if s.own_schema else named(s.schema_file),
            writes_files=written + saved,
            stays_because="its copies must not write to one file",
        )

    def start(self) -> None:
        s = self.settings
        self.files: list[WholeFile] = []
        text = json.dumps(s.schema(), indent=2).encode() if s.own_schema else locate(s.schema_file).read_bytes()
        self.declared = avro_schema.parse(text, s.schema_file or "The list of fields")
        self.schema = expand_schema(self.declared)
        self.is_flat = avro_encoding.is_flat(self.declared)
        self.listed = {field.path: field for field in s.fields}
        for path in self.listed.keys() - _places(self.schema):
            raise KettleError(f"The schema {s.schema_file} has no field [{'.'.join(path)}]")
        if s.own_schema and s.save_schema:
            self.files.append(WholeFile(self, self._named(s.schema_file)))
            self.files[-1].stream.write(text)
        if s.destination == Destination.FILE:
            self.files.append(WholeFile(self, claim(self, self._named(s.file.name))))
            codec = "null" if s.codec == Codec.NONE else s.codec.value
            self.container = Container(self.files[-1].stream, self.declared, codec)

    def process(self, batch: Batch) -> Batch:
        s, record = self.settings, _Record(batch, self.listed)
        if s.destination == Destination.JSON_FIELD:
            return batch.add(Column(Field(s.target), record.json(self.schema).struct.json_encode()))
        if s.destination == Destination.BINARY_FIELD:
            return batch.add(Column(Field(s.target, Type.BINARY), self._datums(record)))
        if self.is_flat:
            self.container.write_columns(record.columns(self.schema))
        else:
            self.container.write_records(record.values(self.schema))
        return batch

    def _datums(self, record: _Record) -> pl.Series:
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
            tell_hive(self.files[-1].file, [path[0] for path in _places(self.schema) if len(path) == 1])
        if to_file and self.settings.to_result:
            self.add_result_file(self.files[-1].file)
        return ()

    def _named(self, name: str) -> File:
        extension = "".join(re.findall(r"\.[^./\\]*$", name))
        file = locate(self.settings.file.stem(self.copy, name=name.removesuffix(extension)) + extension)
        if self.settings.make_folder:
            file.parent.make_folder()
        return file
