"""Kettle's fields as the columns of a Parquet file."""

import importlib.util
from typing import Any

import polars as pl

from pykitchen.core.errors import MissingExtra
from pykitchen.formats.columnar.stored import Kind, StoredField
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column


def require() -> None:
    if not importlib.util.find_spec("pyarrow"):
        raise MissingExtra("Parquet", "parquet")


class ParquetField(StoredField):
    codes = {
        **dict.fromkeys(("1", "bytearray"), Kind.BYTES),
        "2": Kind.BOOLEAN,
        "3": Kind.DOUBLE,
        "4": Kind.FLOAT,
        **dict.fromkeys(("5", "int32"), Kind.INT),
        **dict.fromkeys(("7", "8", "9", "10"), Kind.DECIMAL),
        "11": Kind.DATE,
        **dict.fromkeys(("15", "int64"), Kind.LONG),
        **dict.fromkeys(("21", "utf8"), Kind.STRING),
        **dict.fromkeys(("16", "int96", "23", "timestampmillis"), Kind.TIMESTAMP),
    }
    usual_precision = 20

    def declared(self) -> Any:
        import pyarrow

        plain = {Kind.INT: "int32", Kind.LONG: "int64", Kind.BYTES: "binary", Kind.DATE: "date32", Kind.BOOLEAN: "bool"}
        if self.kind == Kind.DECIMAL:
            kind = pyarrow.decimal128(self.precision, self.scale)
        elif self.kind == Kind.TIMESTAMP:
            kind = pyarrow.timestamp("ms", "UTC")
        else:
            kind = pyarrow.type_for_alias(plain.get(self.kind, self.kind.value))
        return pyarrow.field(self.path, kind, self.nullable)

    def array(self, batch: Batch) -> Any:
        column = batch[self.source]
        values = self.values(Column(column.field.but(lazy=False), column.nulled()))
        if self.kind == Kind.DECIMAL:
            return values.cast(pl.Decimal(38, 0)).to_arrow().view(self.declared().type)
        return values.to_arrow().cast(self.declared().type)
