"""Values of Avro and Parquet files as Kettle's fields."""

import polars as pl

from pykitchen.core.errors import BadRows, KettleError
from pykitchen.core.zones import DAY, zone
from pykitchen.model.tags import Tags, tag
from pykitchen.values.calendar import to_instants
from pykitchen.values.column import Column
from pykitchen.values.date_columns import to_nanos
from pykitchen.values.exact import each
from pykitchen.values.fields import Field, Type
from pykitchen.values.numbers import long

_NANOS = {"ms": 1_000_000, "us": 1000, "ns": 1}


class LoadedField(Tags):
    """A line in the field grid of Avro input or Parquet input."""

    path: str = tag("path|field_path", "Where the value is in the file.", required=True, inject="FIELD_PATH")
    name: str = tag("name|field_name", "The new field.", variables=True, required=True, inject="FIELD_NAME")
    type: Type = tag("type|field_type", "Its type.", inject="FIELD_TYPE")
    mask: str = tag("format", "The mask of a date that is stored as text.")
    no_effect = ("avro_type", "parquet_type", "indexed_vals")

    @property
    def field(self) -> Field:
        return Field(self.name, self.type)

    def column(self, values: pl.Series, origin: object) -> Column:
        if values.dtype.is_nested() or values.dtype == pl.Object:
            raise KettleError(f"{origin}: [{self.path}] holds a list, map or record, not a value")
        try:
            return Column(self.field, self._converted(values))
        except BadRows as bad:
            raise KettleError(f"{origin}: [{self.path}] cannot be read as {self.type.value}: {bad}") from None

    def _converted(self, values: pl.Series) -> pl.Series:
        """As in Kettle, a date or time that is read as a number or as text is the number in the file."""
        dtype = values.dtype
        wanted = self.type
        if dtype == pl.Null:
            return values.cast(wanted.dtype)
        if wanted.is_temporal and isinstance(dtype, pl.Datetime):
            nanos = values.to_physical().cast(pl.Int128) * pl.Series([_NANOS[dtype.time_unit]], dtype=pl.Int128)
            return Column(Field("", Type.TIMESTAMP), nanos).to(wanted)
        if wanted.is_temporal and dtype == pl.Time:
            return Column(Field("", Type.TIMESTAMP), values.to_physical().cast(pl.Int128)).to(wanted)
        if wanted.is_temporal and (dtype == pl.Date or dtype.is_integer()):
            millis = values.to_physical().cast(pl.Int64)
            if dtype in (pl.Date, pl.Int32):
                millis = to_instants(millis * DAY, zone())
            return millis if wanted == Type.DATE else to_nanos(millis)
        if dtype == pl.Binary and wanted != Type.BINARY:
            return self._from_text(Column(Field("", Type.BINARY, encoding="UTF-8"), values).texts())
        if dtype.is_float() and wanted == Type.INTEGER:
            return each(values, long, pl.Int64, lambda values: values.cast(pl.Int64, strict=False))
        source = _as_kettle(values.to_physical() if dtype.is_temporal() else values)
        if source is not None:
            return source.java_texts() if wanted == Type.STRING else source.to(wanted)
        return self._from_text(values.cast(pl.String))

    def _from_text(self, texts: pl.Series) -> pl.Series:
        if self.type.is_numeric:
            return Column.parsed(Field("", self.type, mask="#.#", decimal=".", grouping=","), texts).stored
        return Column.parsed(Field("", self.type, mask=self.mask, encoding="UTF-8"), texts).stored


def _as_kettle(values: pl.Series) -> Column | None:
    """None for text."""
    dtype = values.dtype
    if dtype.is_decimal() or dtype == pl.UInt64:
        return Column(Field("", Type.BIGNUMBER), values.cast(pl.String))
    if dtype == pl.Float32:  # through its shortest spelling, so that 0.1 stays 0.1
        return Column(Field("", Type.NUMBER), values.cast(pl.String).cast(pl.Float64))
    if dtype.is_numeric():
        kind = Type.NUMBER if dtype.is_float() else Type.INTEGER
        return Column(Field("", kind), values.cast(kind.dtype))
    if dtype == pl.Boolean:
        return Column(Field("", Type.BOOLEAN), values)
    if dtype == pl.Binary:
        return Column(Field("", Type.BINARY), values)
    return None
