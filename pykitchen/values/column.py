"""A column with its field, and the conversions between Kettle's types."""

import ipaddress
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import polars as pl

from pykitchen.core import system
from pykitchen.core.errors import BadRows, KettleError
from pykitchen.values import text
from pykitchen.values.date_columns import format_dates, to_millis, to_nanos
from pykitchen.values.date_mask import DateMask, date_mask
from pykitchen.values.date_reading import parse_dates
from pykitchen.values.exact import each
from pykitchen.values.fields import KETTLE_MASKS, Field, Trim, Type, default_mask
from pykitchen.values.number_columns import format_numbers
from pykitchen.values.number_mask import NumberMask, number_mask
from pykitchen.values.number_reading import parse_numbers
from pykitchen.values.numbers import big_number_texts, double_text, double_texts, java_round, long, plain, plain_doubles

_TEXTUAL = (Type.STRING, Type.NONE, Type.SERIALIZABLE)


@dataclass(frozen=True, slots=True)
class Column:
    """Values in the form that `Type` documents. A conversion that fails for some raises `BadRows`."""

    field: Field
    stored: pl.Series
    """As the batch holds them: text, if the field is lazy."""

    @classmethod
    def of(cls, field: Field, values: Iterable[Any]) -> "Column":
        return cls(field, pl.Series(list(values), dtype=field.dtype))

    @classmethod
    def parsed(cls, field: Field, texts: pl.Series | Iterable[str | None]) -> "Column":
        """Texts read as the field's type, under its mask, signs and trim type."""
        texts = texts if isinstance(texts, pl.Series) else pl.Series(list(texts), dtype=pl.String)
        written = cls(field.but(type=Type.STRING, lazy=False), texts)
        return cls(field, written.to(field.type))

    def __len__(self) -> int:
        return len(self.stored)

    def but(self, **changes: Any) -> "Column":
        """The same values under other metadata."""
        return Column(self.field.but(**changes), self.stored)

    def repeated(self, count: int) -> "Column":
        """The first value, `count` times."""
        return Column(self.field, self.stored.new_from_index(0, count))

    @property
    def values(self) -> pl.Series:
        """The values. Those of a lazy field are converted here."""
        if not (self.field.lazy and self.field.source):
            return self.stored
        if self.field.is_unchecked:
            _check_flags(self.stored, self.field.name)
        return Column(self.field.source.but(name=self.field.name), self.stored).to(self.field.type)

    def settled(self) -> "Column":
        """This column, no longer lazy."""
        return Column(self.field.but(lazy=False), self.values) if self.field.lazy else self

    def nulled(self) -> pl.Series:
        """The values, with null for all that Kettle counts as null: by default, the empty string too."""
        values = self.values
        return text.empty_as_null(values) if self.field.type == Type.STRING and text.empty_is_null() else values

    def texts(self) -> pl.Series:
        """The values under the field's mask."""
        return self.to(Type.STRING)

    def to(self, kind: Type) -> pl.Series:
        """The values as another type. This field's mask, signs and trim type govern the conversion."""
        field = self.field
        if field.lazy and field.source and field.source.trim == field.trim:
            field = field.but(trim=Trim.NONE)  # its values are trimmed already
        try:
            return _convert(self.values, field, kind)
        except BadRows as bad:
            named = [failure._replace(field=failure.field or self.field.name) for failure in bad.failures]
            raise BadRows(named) from None

    def java_texts(self) -> pl.Series:
        """The values as Java's `toString` gives them, whatever the mask."""
        values = self.values
        match self.field.type:
            case Type.NUMBER:
                return double_texts(values)
            case Type.BIGNUMBER:
                return big_number_texts(values)
            case Type.DATE if self.field.sql_type:
                return Column(Field(self.field.name, Type.TIMESTAMP), to_nanos(values)).java_texts()
            case Type.DATE:
                return format_dates(values, Type.DATE, date_mask("EEE MMM dd HH:mm:ss zzz yyyy", "en_US"))
            case Type.TIMESTAMP:
                mask = date_mask("yyyy-MM-dd HH:mm:ss.SSSSSSSSS", "", "", True)
                return format_dates(values, Type.TIMESTAMP, mask).str.replace(r"(\.\d+?)0*$", "${1}")
            case Type.BINARY:
                return self.texts()
        return values.cast(pl.String)

    def unmasked_texts(self) -> pl.Series:
        """What Kettle calls compatible strings: `2.0`, `2000/01/01 00:00:00.000`, `Y`."""
        if self.field.type == Type.DATE:
            return format_dates(self.values, Type.DATE, date_mask(KETTLE_MASKS[Type.DATE]))
        return self.java_texts() if self.field.type in (Type.NUMBER, Type.INTEGER) else self.texts()


def _check_flags(texts: pl.Series, name: str) -> None:
    numbers = texts.cast(pl.Int16, strict=False)
    odd = (numbers != 0) & (numbers != 1)
    if odd.any():
        raise KettleError(
            f"The tinyint(1) column [{name}] holds {numbers.filter(odd)[0]}, which is no Boolean. "
            "To read it as a number, give the connection the option tinyInt1isBit=false."
        )


def number_format(field: Field) -> NumberMask:
    """The mask that writes a numeric field: its own, else one made of its length, else the default."""
    pattern = field.mask or (_length_mask(field) if field.length > 0 else default_mask(field.type))
    mask = number_mask(pattern, field.decimal, field.grouping, field.currency)
    if field.type == Type.NUMBER and field.mask and field.source and field.mask != field.source.mask:
        return replace(mask, max_fraction=50)  # Kettle never cuts what CSV input read under another mask
    return mask


def date_format(field: Field, kind: Type) -> DateMask:
    return date_mask(field.mask or default_mask(kind), field.locale, field.zone, kind == Type.TIMESTAMP)


def writing_mask(field: Field) -> str:
    """The mask that really writes a field; empty for a type that has no masks."""
    if field.type.is_numeric:
        return number_format(field).pattern
    return date_format(field, field.type).pattern if field.type.is_temporal else ""


def _length_mask(field: Field) -> str:
    length = min(field.length, 309)
    if field.type == Type.INTEGER:
        digits = "0" * length
    elif field.precision < 0:
        digits = "0" * length + ".00"
    else:
        digits = "0" * max(length - field.precision, 0) + "." + "0" * min(field.precision, length)
    return f" {digits};-{digits}"


def _convert(values: pl.Series, field: Field, kind: Type) -> pl.Series:
    source = field.type
    if source in _TEXTUAL:
        return _from_text(values, field, kind)
    if kind == source:
        return values
    if kind in _TEXTUAL:
        return _to_text(values, field)
    if source == Type.TIMESTAMP and kind not in (Type.BOOLEAN, Type.BINARY):
        in_nanos = kind != Type.DATE and _timestamp_mode() == "NANOSECONDS"
        values = values.cast(pl.Int64) if in_nanos else to_millis(values)
        source = Type.DATE
    if kind == Type.TIMESTAMP and (source.is_numeric or source == Type.DATE):
        whole = _convert(values, field.but(type=source), Type.DATE)
        in_millis = source == Type.DATE or _timestamp_mode() == "MILLISECONDS"
        return to_nanos(whole) if in_millis else whole.cast(pl.Int128)
    if direct := _DIRECT.get((source, kind)):
        return direct(values)

    def refuse(value: object) -> None:
        raise ValueError(f"{field.type.value} values cannot be converted to {kind.value}")

    return each(values, refuse, kind.dtype)


def _timestamp_mode() -> str:
    return system.setting("KETTLE_TIMESTAMP_NUMBER_CONVERSION_MODE").upper()


def _from_text(texts: pl.Series, field: Field, kind: Type) -> pl.Series:
    texts = text.trimmed(texts, field.trim)
    if kind in _TEXTUAL:
        return texts
    if kind == Type.BINARY:
        return _encoded(texts, text.charset(field.encoding))
    texts = text.empty_as_null(texts)
    if kind == Type.BOOLEAN:
        return texts.str.contains("^(?i:y|yes|true|1)$")
    if kind == Type.INET:
        return each(texts, lambda value: str(ipaddress.ip_address(value)), pl.String)
    if kind.is_temporal:
        return parse_dates(texts, kind, date_format(field, kind), field.lenient_date)
    mask = number_mask(field.mask or "#,##0.###", field.decimal, field.grouping, field.currency)
    lenient = field.lenient_number or system.switch("KETTLE_LENIENT_STRING_TO_NUMBER_CONVERSION")
    return parse_numbers(texts, kind, mask, lenient)


def _to_text(values: pl.Series, field: Field) -> pl.Series:
    if field.type.is_numeric:
        return format_numbers(values, field.type, number_format(field))
    if field.type.is_temporal:
        return format_dates(values, field.type, date_format(field, field.type))
    if field.type == Type.BOOLEAN:
        if field.length >= 3:
            return values.cast(pl.String)
        return pl.Series(["N", "Y"]).gather(values.cast(pl.UInt8))
    if field.type == Type.BINARY:
        return _decoded(values, text.charset(field.encoding))
    return values


def _encoded(texts: pl.Series, encoding: str) -> pl.Series:
    rule = text.bad_character_rule()
    fast = _cast(pl.Binary) if encoding == "utf-8" else None
    return each(texts, lambda value: value.encode(encoding, rule), pl.Binary, fast)


def _decoded(values: pl.Series, encoding: str) -> pl.Series:
    rule = text.bad_character_rule()
    texts = each(values, lambda value: value.decode(encoding, rule), pl.String)
    return text.empty_as_null(texts) if text.empty_is_null() else texts


def _cut_doubles(values: pl.Series) -> pl.Series:
    return each(values, long, pl.Int64, lambda values: values.cast(pl.Int64, strict=False))


def _rounded_doubles(values: pl.Series) -> pl.Series:
    return _cut_doubles(java_round(values))


def _cut_decimals(texts: pl.Series) -> pl.Series:
    def fast(texts: pl.Series) -> pl.Series:
        return texts.str.split_exact(".", 1).struct[0].cast(pl.Int64, strict=False)

    return each(texts, lambda value: long(Decimal(value)), pl.Int64, fast)


def _doubles_as_decimals(values: pl.Series) -> pl.Series:
    def fast(values: pl.Series) -> pl.Series:
        texts = plain_doubles(values)
        return texts.zip_with(values.abs() < 1e7, texts.str.strip_suffix(".0"))

    return each(values, lambda value: plain(Decimal(double_text(value))), pl.String, fast)


def _cast(*dtypes: type[pl.DataType]) -> Callable[[pl.Series], pl.Series]:
    def cast(values: pl.Series) -> pl.Series:
        for dtype in dtypes:
            values = values.cast(dtype)
        return values

    return cast


_DIRECT: dict[tuple[Type, Type], Callable[[pl.Series], pl.Series]] = {
    (Type.INTEGER, Type.NUMBER): _cast(pl.Float64),
    (Type.INTEGER, Type.BIGNUMBER): _cast(pl.String),
    (Type.INTEGER, Type.DATE): _cast(),
    (Type.INTEGER, Type.BOOLEAN): lambda values: values != 0,
    (Type.NUMBER, Type.INTEGER): _rounded_doubles,
    (Type.NUMBER, Type.BIGNUMBER): _doubles_as_decimals,
    (Type.NUMBER, Type.DATE): _cut_doubles,
    (Type.NUMBER, Type.BOOLEAN): lambda values: values.fill_nan(0).abs() >= 1,
    (Type.BIGNUMBER, Type.INTEGER): _cut_decimals,
    (Type.BIGNUMBER, Type.NUMBER): _cast(pl.Float64),
    (Type.BIGNUMBER, Type.DATE): _cut_decimals,
    (Type.BIGNUMBER, Type.BOOLEAN): lambda texts: texts.str.contains("[1-9]"),
    (Type.DATE, Type.DATE): _cast(),
    (Type.DATE, Type.INTEGER): _cast(),
    (Type.DATE, Type.NUMBER): _cast(pl.Float64),
    (Type.DATE, Type.BIGNUMBER): _cast(pl.String),
    (Type.BOOLEAN, Type.INTEGER): _cast(pl.Int64),
    (Type.BOOLEAN, Type.NUMBER): _cast(pl.Float64),
    (Type.BOOLEAN, Type.BIGNUMBER): _cast(pl.Int64, pl.String),
}
