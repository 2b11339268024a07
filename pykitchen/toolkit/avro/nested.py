"""Flat rows as nested Avro records."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from pykitchen.api import (
    BadRows,
    Batch,
    Failure,
    KettleError,
    Tags,
    tag,
)
from pykitchen.core.errors import LoadError
from pykitchen.formats.avro.avro_schema import Schema, branches, kind
from pykitchen.formats.columnar.stored import Kind, physical, refuse_nulls

TYPES = {1: "boolean", 2: "double", 3: "float", 4: "int", 5: "long", 6: "string", 7: "enum"}


class Listed(Tags):
    source: str = tag("name", "The incoming field.", required=True, inject="STREAM_NAME")
    place: str = tag("avroname", "Its place in the record, such as `address.city`.", inject="AVRO_PATH")
    code: int = tag("avrotype", "1 boolean, 2 double, 3 float, 4 int, 5 long, 6 string, 7 enum.", inject="AVRO_TYPE")
    nullable: bool = tag("nullable", "Whether it may be null.", default=True, inject="NULLABLE")

    def validate(self) -> None:
        if self.code not in TYPES:
            raise LoadError(f"The field [{self.source}] has no Avro type")

    @property
    def path(self) -> tuple[str, ...]:
        return tuple((self.place or self.source).removeprefix("$.").split("."))


class Record:
    """Lays a batch's columns out under a schema."""

    def __init__(self, batch: Batch, listed: Mapping[tuple[str, ...], Listed]) -> None:
        self.batch = batch
        self.listed = listed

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
        unfilled = "record" if is_parent else "null"
        wanted = TYPES[field.code] if field else unfilled
        options = [branch for branch in branches(schema) if kind(branch) == wanted]
        if field and not options:  # Java's writer casts any number to the schema's type
            options = [branch for branch in branches(schema) if kind(branch) in TYPES.values()]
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


def places(schema: Schema, under: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    yield under
    for record in (branch for branch in branches(schema) if kind(branch) == "record"):
        for member in record["fields"]:
            yield from places(member["type"], (*under, member["name"]))
