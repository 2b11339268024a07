"""Steps that run once for each partition of a schema, and which rows each copy gets."""

from enum import Enum
from typing import NamedTuple

import polars as pl

from pykitchen.core.errors import Unsupported
from pykitchen.core.variables import Variables
from pykitchen.model.definitions import Part, Transformation
from pykitchen.model.tags import Tags, tag
from pykitchen.rows.java_hash import hash_codes
from pykitchen.values.batch import Batch
from pykitchen.values.fields import Type

_NULL_TYPES = (
    Type.BOOLEAN, Type.DATE, Type.NUMBER, Type.STRING, Type.INTEGER, Type.BIGNUMBER, Type.BINARY,
    Type.TIMESTAMP, Type.INET,
)  # fmt: skip
_NULL_CODES = {kind: 2**power for power, kind in enumerate(_NULL_TYPES)}


class Method(Enum):
    NONE = "none"
    MIRROR = "Mirror"
    REMAINDER = "ModPartitioner"


class Settings(Tags):
    method: Method = tag("partitioning/method", "Every copy gets all rows, or those with its remainder.")
    schema: str = tag("partitioning/schema_name", "The partition schema.")
    field: str = tag("partitioning/field_name", "The field that is divided.")


class Partitioning(NamedTuple):
    schema: str
    ids: list[str]
    field: str | None
    """None if every partition gets every row."""

    @classmethod
    def of(cls, step: Part, definition: Transformation, variables: Variables) -> "Partitioning | None":
        if not step.is_partitioned:
            return None
        settings = Settings.load(step.node, variables)
        for schema in definition.header.all("partitionschemas/partitionschema"):
            if schema.get("name").lower() == settings.schema.lower():
                ids = [node.get("id") for node in schema.all("partition")]
                count = variables.expand(schema.get("partitions_per_slave")).strip()
                if not ids and schema.flag("dynamic") and count.isdecimal():
                    ids = [f"PDyn{number}" for number in range(int(count))]
                if ids:
                    field = settings.field if settings.method == Method.REMAINDER else None
                    return cls(settings.schema.lower(), ids, field)
        raise Unsupported(f"The partition schema [{settings.schema}] is not defined in this file, or has no partitions")

    def shares(self, batch: Batch) -> list[Batch]:
        """The rows of each partition."""
        if self.field is None or not len(batch):
            return [batch] * len(self.ids)
        column = batch[self.field].settled()
        kind = column.field.type
        codes = column.values if kind == Type.INTEGER else (hash_codes(column) + 2**31) % 2**32 - 2**31
        code = pl.when(column.nulled().is_null()).then(_NULL_CODES.get(kind, 0)).otherwise(codes.cast(pl.Int128))
        numbers = pl.select(code.abs() % len(self.ids)).to_series()
        return [batch.filter(numbers == number) for number in range(len(self.ids))]
