"""MongoDB input: the documents that a query or a pipeline gives, as JSON or as fields."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from pykitchen.api import BadRows, Batch, Column, Effects, Field, KettleError, Step, Tags, Type, named, tag
from pykitchen.formats.avro.avro_paths import Paths
from pykitchen.formats.json import columns, extended_json
from pykitchen.toolkit.mongodb.connection import Server, explained, open_collection
from pykitchen.values.batch import ONE_ROW

_ENOUGH = 5000
_FIELD = re.compile(r"\?\{([^}]+)\}")
_QUOTED_OR_FIELD = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\?\{[^}]+\}""", re.DOTALL)
_PLAIN = {str, int, float, bool, type(None)}


class PathField(Tags):
    no_effect = ("indexed_vals",)

    name: str = tag("field_name", "The field's name.", inject="FIELD_NAME")
    path: str = tag("field_path", "Its path, such as `$.lines[*].price`.", variables=True, inject="FIELD_PATH")
    type: Type = tag("field_type", "Its type.", default=Type.STRING, inject="FIELD_TYPE")


class Settings(Tags):
    server: Server = tag(".", "The collection.")
    query: str = tag("json_query", "The query; `?{name}` is a field's value.", variables=True, inject="JSON_QUERY")
    projection: str = tag("fields_name", "The members to fetch.", variables=True, inject="JSON_FIELD")
    is_pipeline: bool = tag("query_is_pipeline", "The query lists aggregation stages.", inject="AGG_PIPELINE")
    use_disk: bool = tag("allow_disk_use", "Those may use the server's disk.", inject="ALLOWDISKUSE")
    for_each_row: bool = tag("execute_for_each_row", "Query for each incoming row.", inject="EXECUTE_FOR_EACH_ROW")
    as_json: bool = tag("output_json", "Give whole documents.", default=True, inject="OUTPUT_JSON")
    json_field: str = tag("json_field_name", "The field for them.", default="json", inject="JSON_OUTPUT_FIELD")
    fields: tuple[PathField, ...] = tag("mongo_fields/mongo_field", "Otherwise, the fields to add.")


class MongoDbInput(Step[Settings]):
    ignored_injection_keys = ("FIELD_ARRAY_INDEX", "FIELD_DISPARATE_TYPES", "FIELD_INDEXED", "FIELD_PERCENTAGE")

    @staticmethod
    def effects(s: Settings) -> Effects:
        hosts = named(s.server.hosts, unknown=s.server.by_uri) or ["localhost"]
        stores = s.is_pipeline and ("$out" in s.query or "$merge" in s.query)
        return Effects(asks=hosts, sends_to=hosts if stores else [])

    def start(self) -> None:
        s = self.settings
        self.paths = None if s.as_json or not s.fields else Paths(tuple(f.path for f in s.fields), allow_missing=True)
        self.fields = [Field(f.name, f.type) for f in s.fields] if self.paths else [Field(s.json_field)]
        self.collection = open_collection(self, s.server)

    def run(self) -> Iterator[Batch]:
        for rows in self.read() if self.settings.for_each_row else [ONE_ROW]:
            yield rows.slice(0, 0).add(*Batch.nulls(self.fields).columns)
            found = self._found(rows)
            while piece := list(itertools.islice(found, _ENOUGH)):
                positions, values = zip(*piece, strict=True)
                try:
                    added = list(map(_column, self.fields, zip(*values, strict=True)))
                except BadRows as bad:
                    raise KettleError(f"The field [{bad.failures[0].field}]: {bad}") from None
                yield rows.take(positions).add(*added)

    def _found(self, rows: Batch) -> Iterator[tuple[int, list[Any]]]:
        s = self.settings
        names = _FIELD.findall(s.query + s.projection) if s.for_each_row and len(rows) else []
        texts = {name: rows[name].texts().fill_null("").to_list() for name in names}
        for row in range(len(rows)):
            values = {name: cells[row] for name, cells in texts.items()}
            with explained(self), self._cursor(_filled(s.query, values), _filled(s.projection, values)) as cursor:
                for document in cursor:
                    self.stop.check()
                    for cells in self.paths.rows(document) if self.paths else [[extended_json.serialized(document)]]:
                        yield row, cells

    def _cursor(self, query: str, projection: str) -> Any:
        if self.settings.is_pipeline:
            stages = extended_json.parse(query if query.lstrip().startswith("[") else f"[{query}]", "The pipeline")
            return self.collection.aggregate(stages, allowDiskUse=self.settings.use_disk)
        wanted = [extended_json.parse(text.strip() or "{}", "The query") for text in (query, projection)]
        if not all(isinstance(each, dict) for each in wanted):
            raise KettleError('A query and its list of members are objects, such as {"city": "Oslo"}')
        query_part, order = wanted[0].get("$query", wanted[0]), wanted[0].get("$orderby")
        return self.collection.find(query_part, wanted[1] or None, sort=order and list(order.items()))


def _filled(text: str, values: dict[str, str]) -> str:
    """A value that stands inside quotes cannot leave them."""

    def fill(found: re.Match[str]) -> str:
        if found[0].startswith("?"):
            return values[found[0][2:-1]]
        return _FIELD.sub(lambda field: re.sub(r"""["'\\]""", r"\\\g<0>", values[field[1]]), found[0])

    return _QUOTED_OR_FIELD.sub(fill, text) if values else text


def _column(field: Field, cells: Sequence[Any]) -> Column:
    if field.type == Type.BINARY:
        return Column.of(
            field, (c if c is None else bytes(c) if isinstance(c, bytes) else str(c).encode() for c in cells)
        )
    cells = [cell if type(cell) in _PLAIN else _plain(cell, field.type) for cell in cells]
    if field.type.is_temporal:
        if text := next((cell for cell in cells if isinstance(cell, str)), None):
            raise KettleError(f"The field [{field.name}] is a date, but a document has the text [{text}] there")
        millis = columns.column(Field(field.name, Type.INTEGER), cells).but(type=Type.DATE)
        return Column(field, millis.to(field.type))
    if field.type == Type.STRING:
        return Column.of(
            field, (cell if cell is None or type(cell) is str else extended_json.serialized(cell) for cell in cells)
        )
    return columns.column(field, cells)


def _plain(value: Any, kind: Type) -> Any:
    from bson import DatetimeMS, Decimal128

    if isinstance(value, DatetimeMS) and kind == Type.STRING:
        return Column.of(Field("", Type.DATE), [int(value)]).java_texts()[0]
    if isinstance(value, int | DatetimeMS):
        return int(value)
    if isinstance(value, Decimal128) and kind != Type.STRING:
        return value.to_decimal()
    return extended_json.serialized(value) if isinstance(value, dict | list | bytes) else str(value)
