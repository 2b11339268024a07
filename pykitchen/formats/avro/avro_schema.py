"""Avro schemas: reading them, and looking into them."""

import json
from typing import Any

from fastavro.schema import SchemaParseException, UnknownType, parse_schema

from pykitchen.core.errors import KettleError
from pykitchen.storage import File

Schema = Any
"""As JSON has it: a name, a list for a union, or an object."""

MAGIC = b"Obj\x01"
HEADER: Schema = {
    "type": "record",
    "name": "Header",
    "fields": [
        {"name": "magic", "type": {"type": "fixed", "name": "Magic", "size": len(MAGIC)}},
        {"name": "meta", "type": {"type": "map", "values": "bytes"}},
        {"name": "sync", "type": {"type": "fixed", "name": "Sync", "size": 16}},
    ],
}
"""The start of a container file, as Avro's specification has it."""


def parse(text: str | bytes, origin: object) -> Schema:
    """As the text has it, once it is known to be valid."""
    try:
        schema = without_bad_defaults(json.loads(text))
        parse_schema(schema)
    except (ValueError, KeyError, TypeError, AttributeError, SchemaParseException, UnknownType) as error:
        raise KettleError(f"{origin} is not an Avro schema: {error}") from None
    return schema


def load(file: File) -> Schema:
    return parse(file.read_bytes(), file)


def without_bad_defaults(schema: Schema) -> Schema:
    """Kettle writes every default as text, whatever the field's type, and fastavro would refuse the schema."""
    if isinstance(schema, dict) and isinstance(schema.get("fields"), list):
        for field in schema["fields"]:
            if isinstance(field.get("default"), str) and not _is_textual(field["type"]):
                del field["default"]
    return schema


def _is_textual(schema: Schema) -> bool:
    numeric = "null", "boolean", "int", "long", "float", "double"
    return any(kind(branch) not in numeric for branch in branches(schema))


def branches(schema: Schema) -> list[Schema]:
    return schema if isinstance(schema, list) else [schema]


def kind(schema: Schema) -> str:
    """Such as `long`, `record` or `union`."""
    if isinstance(schema, dict):
        return kind(schema["type"])
    return "union" if isinstance(schema, list) else str(schema)
