"""Rows in a result's XML: the fields once, then each row's values as text."""

import base64
import gzip
import zlib
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

import polars as pl

from pykitchen.core.errors import KettleError
from pykitchen.formats.carte.documents import Element, checked, element, leaf
from pykitchen.model.xml import Node
from pykitchen.values.batch import NO_ROWS, Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import KETTLE_MASKS, Field, Trim, Type
from pykitchen.values.numbers import plain


def written(rows: Batch) -> Iterator[Element]:
    if not len(rows):
        return
    columns = rows.settled().columns
    yield element("row-meta", {}, *(_described(column.field) for column in columns))
    cells = [_cells(column) for column in columns]
    for _ in range(len(rows)):
        yield element("row-data", {}, *(next(each) for each in cells))


def read(node: Node) -> Batch:
    rows = [row.all("value-data") for row in node.all("row-data")]
    if not rows:
        return NO_ROWS
    fields = node.all("row-meta/value-meta")
    if any(len(row) != len(fields) for row in rows):
        raise KettleError(f"A result row does not have the {len(fields)} fields that are announced")
    columns = [_column(field, [row[position] for row in rows]) for position, field in enumerate(fields)]
    return Batch.of(columns, len(rows))


def _described(field: Field) -> Element:
    return element(
        "value-meta",
        {
            "type": field.type.value,
            "storagetype": "normal",
            "name": field.name,
            "length": field.length,
            "precision": field.precision,
            "conversion_Mask": field.mask,
            "decimal_symbol": field.decimal,
            "grouping_symbol": field.grouping,
            "currency_symbol": field.currency,
            "trim_type": field.trim.value,
            "case_insensitive": field.ignore_case,
            "collator_disabled": field.collation is None,
            "collator_strength": field.collation or 0,
            "sort_descending": field.descending,
            "output_padding": False,
            "date_format_lenient": field.lenient_date,
            "date_format_locale": field.locale,
            "date_format_timezone": field.zone,
            "lenient_string_to_number": field.lenient_number,
        },
    )


def _field(node: Node) -> Field:
    return Field(
        node.get("name"),
        Type(node.get("type")),
        int(node.get("length") or -1),
        int(node.get("precision") or -1),
        node.get("conversion_Mask"),
        node.get("decimal_symbol"),
        node.get("grouping_symbol"),
        node.get("currency_symbol"),
        Trim(node.get("trim_type")),
        locale=node.get("date_format_locale"),
        zone=node.get("date_format_timezone"),
        lenient_date=node.flag("date_format_lenient"),
        lenient_number=node.flag("lenient_string_to_number"),
        ignore_case=node.flag("case_insensitive"),
        descending=node.flag("sort_descending"),
        collation=None if node.flag("collator_disabled", True) else int(node.get("collator_strength") or 0),
    )


def _cells(column: Column) -> Iterator[Element]:
    field = column.field
    if field.type == Type.BINARY:
        for content in column.values:
            yield leaf("value-data", "" if content is None else base64.b64encode(gzip.compress(content)).decode())
        return
    for text in _texts(column):
        yield leaf("value-data", checked(text or "", f"The result field [{field.name}]"))


def _texts(column: Column) -> pl.Series:
    """Kettle writes a Boolean as `true` but reads only `Y` as that, so it gets `Y`."""
    kind = column.field.type
    if kind.is_temporal:
        return Column(_plain_moment(column.field), column.values).texts()
    if kind == Type.BOOLEAN:
        return column.values.replace_strict({True: "Y", False: "N"}, return_dtype=pl.String)
    return column.java_texts()


def _plain_moment(field: Field) -> Field:
    """Dates travel as this machine's wall clock, whatever their field's mask and zone."""
    return Field(field.name, field.type, mask=KETTLE_MASKS[field.type])


def _column(description: Node, cells: Sequence[Node]) -> Column:
    try:
        field = _field(description)
        match description.get("storagetype"):
            case "binary-string":
                return _of_lazy(field, description.first("storage-meta/value-meta"), cells)
            case "indexed":
                index = description.all("index/value")
                cells = [index[int(cell.get("index-value"))] if cell.children else cell for cell in cells]
        return Column(field, _values(field, [cell.text or None for cell in cells]))
    except (ValueError, LookupError, ArithmeticError, OSError, EOFError, zlib.error) as error:
        raise KettleError(f"The result field [{description.get('name')}] cannot be read: {error}") from None


def _of_lazy(field: Field, stored: Node, cells: Sequence[Node]) -> Column:
    contents = [_unzipped(cell.get("binary-string")) for cell in cells]
    texts = [None if content is None else content.decode(errors="replace") for content in contents]
    return Column(field, Column.parsed(_field(stored).but(type=field.type), texts).values)


def _values(field: Field, texts: Sequence[str | None]) -> pl.Series:
    if field.type.is_temporal:
        return Column.parsed(_plain_moment(field), texts).values
    reading = _READINGS.get(field.type, str)
    return pl.Series([None if text is None else reading(text) for text in texts], dtype=field.type.dtype)


def _unzipped(text: str) -> bytes | None:
    return gzip.decompress(base64.b64decode(text)) if text else None


_READINGS: dict[Type, Callable[[str], object]] = {
    Type.INTEGER: int,
    Type.NUMBER: float,
    Type.BIGNUMBER: lambda text: plain(Decimal(text)),
    Type.BOOLEAN: lambda text: text.lower() in ("y", "true"),
    Type.BINARY: _unzipped,
    Type.INET: lambda text: text.rpartition("/")[2],
}
