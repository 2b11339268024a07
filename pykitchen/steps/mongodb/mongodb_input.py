"""MongoDB input: the documents that a query or a pipeline gives, as JSON or as fields."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pykitchen.api import BadRows, Batch, Column, Effects, Field, KettleError, Step, Tags, Type, tag
from pykitchen.formats.avro.avro_paths import Paths
from pykitchen.formats.json import columns, extended_json
from pykitchen.toolkit.mongodb import row_values
from pykitchen.toolkit.mongodb.connection import Server, explained, open_collection
from pykitchen.values.batch import ONE_ROW

_ENOUGH = 5000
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
    def effects(settings: Settings) -> Effects:
        hosts = settings.server.named_hosts
        stores = settings.is_pipeline and ("$out" in settings.query or "$merge" in settings.query)
        return Effects(asks=hosts, sends_to=hosts if stores else [])

    def start(self) -> None:
        settings = self.settings
        self.paths = None
        self.fields = [Field(settings.json_field)]
        if settings.fields and not settings.as_json:
            self.paths = Paths(tuple(field.path for field in settings.fields), allow_missing=True)
            self.fields = [Field(field.name, field.type) for field in settings.fields]
        self.collection = open_collection(self, settings.server)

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
        settings = self.settings
        has_values = settings.for_each_row and len(rows)
        names = row_values.FIELD.findall(settings.query + settings.projection) if has_values else []
        texts = {name: rows[name].texts().fill_null("").to_list() for name in names}
        for row in range(len(rows)):
            values = {name: cells[row] for name, cells in texts.items()}
            query = row_values.filled(settings.query, values)
            projection = row_values.filled(settings.projection, values)
            with explained(self), self._cursor(query, projection) as cursor:
                for document in cursor:
                    self.stop.check()
                    for cells in self._rows_of(document):
                        yield row, cells

    def _rows_of(self, document: dict[str, Any]) -> Iterable[list[Any]]:
        return self.paths.rows(document) if self.paths else [[extended_json.serialized(document)]]

    def _cursor(self, query: str, projection: str) -> Any:
        if self.settings.is_pipeline:
            stages = extended_json.parse(query if query.lstrip().startswith("[") else f"[{query}]", "The pipeline")
            return self.collection.aggregate(stages, allowDiskUse=self.settings.use_disk)
        wanted = extended_json.parse(query.strip() or "{}", "The query")
        members = extended_json.parse(projection.strip() or "{}", "The query")
        if not isinstance(wanted, dict) or not isinstance(members, dict):
            raise KettleError('A query and its list of members are objects, such as {"city": "Oslo"}')
        order = wanted.get("$orderby")
        return self.collection.find(wanted.get("$query", wanted), members or None, sort=order and list(order.items()))


def _column(field: Field, cells: Sequence[Any]) -> Column:
    if field.type == Type.BINARY:
        return Column.of(field, [None if cell is None else _as_bytes(cell) for cell in cells])
    cells = [cell if type(cell) in _PLAIN else _plain(cell, field.type) for cell in cells]
    if field.type.is_temporal:
        if text := next((cell for cell in cells if isinstance(cell, str)), None):
            raise KettleError(f"The field [{field.name}] is a date, but a document has the text [{text}] there")
        millis = columns.column(Field(field.name, Type.INTEGER), cells).but(type=Type.DATE)
        return Column(field, millis.to(field.type))
    if field.type == Type.STRING:
        texts = (cell if cell is None or type(cell) is str else extended_json.serialized(cell) for cell in cells)
        return Column.of(field, texts)
    return columns.column(field, cells)


def _as_bytes(value: Any) -> bytes:
    return bytes(value) if isinstance(value, bytes) else str(value).encode()


def _plain(value: Any, kind: Type) -> Any:
    from bson import DatetimeMS, Decimal128

    if isinstance(value, DatetimeMS) and kind == Type.STRING:
        return Column.of(Field("", Type.DATE), [int(value)]).java_texts()[0]
    if isinstance(value, int | DatetimeMS):
        return int(value)
    if isinstance(value, Decimal128) and kind != Type.STRING:
        return value.to_decimal()
    return extended_json.serialized(value) if isinstance(value, dict | list | bytes) else str(value)
