"""The base of the two Avro inputs: container files or bare values, from a file or from a field."""

import functools
import io
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from enum import Enum
from typing import Any, BinaryIO, NamedTuple, TypeVar

import polars as pl

from pykitchen import storage
from pykitchen.api import Batch, Column, Effects, Field, KettleError, Step, Tags, Type, locate, named, tag
from pykitchen.core.errors import LoadError
from pykitchen.core.variables import Variables
from pykitchen.formats.avro import avro_paths, avro_schema
from pykitchen.formats.avro.avro_schema import Schema
from pykitchen.formats.columnar.loaded import LoadedField
from pykitchen.values import sizes
from pykitchen.values.batch import NO_ROWS, ONE_ROW


class Place(Enum):
    FILE = "0"
    FIELD = "1"
    FILE_NAMED_IN_FIELD = "2"


class Form(Enum):
    CONTAINER = "0"
    JSON = "1"
    BINARY = "2"
    CONTAINER_WITH_OTHER_SCHEMA = "3"


class Source(NamedTuple):
    place: Place
    name: str

    @property
    def files(self) -> list[str]:
        return [] if self.place == Place.FIELD else named(self.name, unknown=self.place == Place.FILE_NAMED_IN_FIELD)


class Plan(NamedTuple):
    data: Source
    schema: Source
    form: Form | None
    """None if it is a container or, failing that, binary."""
    passes_fields: bool


class Lookup(Tags):
    field: str = tag("fieldName|lookup_field_name", "An incoming field.", variables=True, inject="LOOKUP_FIELD_NAME")
    variable: str = tag("variableName|variable_name", "Its name in paths.", inject="LOOKUP_VARIABLE_NAME")
    default: str = tag("defaultValue|default_value", "For null.", variables=True, inject="LOOKUP_DEFAULT_VALUE")


class Shared(Tags):
    fields: tuple[LoadedField, ...] = tag("fields/field|avro_fields/avro_field", "The fields to read.")
    lookups: tuple[Lookup, ...] = tag("lookupFields/lookupField|lookup_fields/lookup_field", "Variables for paths.")
    allow_missing: bool = tag(
        "allowNullForMissingFields|ignore_missing_fields",
        "A field that the record lacks is null.",
        inject="ALLOW_NULL_FOR_MISSING_FIELDS",
    )
    no_effect = ("isCacheSchemas", "cache_schemas")

    @property
    def plan(self) -> Plan:
        raise NotImplementedError

    def validate(self) -> None:
        if self.plan.data.place == Place.FILE:
            storage.check(self.plan.data.name)
        if not self.fields:
            raise LoadError("No fields are listed")


S = TypeVar("S", bound=Shared)


class AvroReader(Step[S]):
    @staticmethod
    def effects(settings: S) -> Effects:
        return Effects(reads_files=settings.plan.data.files + settings.plan.schema.files)

    def start(self) -> None:
        from pykitchen.formats.avro.avro_reading import for_datums

        self.plan = self.settings.plan
        self.datum_schema_at = functools.lru_cache(64)(lambda place: for_datums(self.schema_at(place)))
        self.schema_at: Callable[[Any], Schema] = functools.lru_cache(64)(self._schema_at)
        self.paths: Callable[[tuple[str, ...]], avro_paths.Paths] = functools.lru_cache(64)(self._paths)

    def run(self) -> Iterator[Batch]:
        """A file that the step names itself is read once, beside the first incoming row."""
        once = self.plan.data.place == Place.FILE
        layout = NO_ROWS
        done = False
        for batch in self.read() if self.copy.has_input else [ONE_ROW]:
            layout = batch.slice(0, 0)
            if len(batch) and not (once and done):
                yield from self._decoded(batch.slice(0, 1) if once else batch)
                done = True
        if once and not done:
            yield from self._decoded(Batch.nulls(layout.fields, 1))
        yield self._joined(layout, [], Batch.nulls(field.field for field in self.settings.fields).columns)

    def _decoded(self, batch: Batch) -> Iterator[Batch]:
        from pykitchen.formats.avro.avro_reading import explained

        held: list[tuple[int, list[Any]]] = []
        size = 0
        sources = self._contents(batch, self.plan.data)
        schemas = self._contents(batch, self.plan.schema)
        lookups = [self._cells(batch, lookup) for lookup in self.settings.lookups]
        for row, (data, schema, *variables) in enumerate(zip(sources, schemas, *lookups, strict=True)):
            paths = self.paths(tuple(variables))
            if data is None:
                held.append((row, [None] * len(paths.paths)))
                continue
            origin, opened = self._opened(data)
            with opened as stream, explained(origin):
                for value in self._values(stream, schema, paths):
                    if isinstance(value, pl.DataFrame):
                        yield from self._flushed(batch, held)
                        yield from self._from_frame(batch, row, value, paths, origin).pieces(self.batch_rows)
                    else:
                        found = list(paths.rows(value))
                        held += zip(itertools.repeat(row), found)
                        size += sizes.weight(found)
                        if len(held) >= min(self.batch_rows, 10_000) or size >= sizes.GATHERED_BYTES:
                            yield from self._flushed(batch, held)
                            size = 0
        yield from self._flushed(batch, held)

    def _values(self, stream: BinaryIO, schema_place: str | bytes | None, paths: avro_paths.Paths) -> Iterable[Any]:
        """Single values, or frames of flat records."""
        from pykitchen.formats.avro import avro_reading

        form = self.plan.form
        if form is None:
            form = Form.CONTAINER if stream.read(len(avro_schema.MAGIC)) == avro_schema.MAGIC else Form.BINARY
            stream.seek(0)
        if form in (Form.JSON, Form.BINARY):
            if not schema_place:
                raise KettleError("The data is no Avro container file, so it needs a schema")
            return avro_reading.datums(stream, self.datum_schema_at(schema_place), form == Form.JSON)
        file = avro_reading.ContainerFile(stream)
        schema = self.schema_at(schema_place) if schema_place else None
        is_flat = schema in (None, file.schema) and file.is_flat and all(len(path) == 1 for path in paths.paths)
        return file.frames() if is_flat else file.values(schema)

    def _from_frame(
        self, batch: Batch, row: int, frame: pl.DataFrame, paths: avro_paths.Paths, origin: object
    ) -> Batch:
        columns = []
        for field, (part,) in zip(self.settings.fields, paths.paths, strict=True):
            if part.text not in frame.schema and not self.settings.allow_missing:
                raise avro_paths.missing(part.text, frame.columns)
            values = frame.get_column(part.text, default=pl.Series().clear(len(frame)))
            columns.append(field.column(values, origin))
        return self._joined(batch, pl.repeat(row, len(frame), dtype=pl.UInt32, eager=True), columns)

    def _flushed(self, batch: Batch, held: list[tuple[int, list[Any]]]) -> Iterator[Batch]:
        """Empties `held`, which has the position of each incoming row beside the values that were read for it."""
        if not held:
            return
        columns = []
        for position, field in enumerate(self.settings.fields):
            merged = pl.Series(dtype=field.type.dtype).clear(len(held))
            for rows, values in avro_paths.by_type([cells[position] for _, cells in held]):
                merged = merged.scatter(rows, field.column(values, "The Avro data").stored)
            columns.append(Column(field.field, merged))
        sources = [row for row, _ in held]
        held.clear()
        yield self._joined(batch, sources, columns)

    def _joined(self, batch: Batch, rows: pl.Series | Sequence[int], columns: list[Column]) -> Batch:
        self.counts.input += len(rows)
        return batch.take(rows).add(*columns) if self.plan.passes_fields else Batch.of(columns)

    def _contents(self, batch: Batch, source: Source) -> list[Any]:
        """For each row: a file's name, or the bytes themselves."""
        if source.place == Place.FILE:
            return [source.name] * len(batch)
        column = batch[source.name]
        if source.place == Place.FIELD:
            return Column(column.field.but(encoding="UTF-8", lazy=False), column.nulled()).to(Type.BINARY).to_list()
        return Column(Field(""), column.texts()).nulled().to_list()

    def _cells(self, batch: Batch, lookup: Lookup) -> list[str]:
        return batch[lookup.field].texts().fill_null(lookup.default).to_list()

    def _opened(self, data: str | bytes) -> tuple[object, AbstractContextManager[BinaryIO]]:
        if isinstance(data, bytes):
            return f"The field [{self.plan.data.name}]", io.BytesIO(data)
        file = locate(self.variables.expand(data))
        return file, file.read()

    def _schema_at(self, place: str | bytes) -> Schema:
        if isinstance(place, bytes):
            return avro_schema.parse(place, f"The field [{self.plan.schema.name}]")
        return avro_schema.load(locate(self.variables.expand(place)))

    def _paths(self, values: tuple[str, ...]) -> avro_paths.Paths:
        settings = self.settings
        looked_up = {lookup.variable: value for lookup, value in zip(settings.lookups, values, strict=True)}
        variables = Variables(self.variables | looked_up)
        paths = tuple(variables.expand(field.path) for field in settings.fields)
        return avro_paths.Paths(paths, settings.allow_missing)
