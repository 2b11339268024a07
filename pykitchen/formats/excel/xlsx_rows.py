"""The XML of a sheet's rows, made a column at a time."""

import re
from collections.abc import Sequence

import polars as pl

from pykitchen.formats.excel.addresses import letters
from pykitchen.formats.excel.book import Cells, Kind, height_of

_UNFIT = [chr(code) for code in (*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF)]
"""XML has no way to hold these, so workbooks spell them as `_x0007_`."""
_SPELLINGS = {character: f"_x{ord(character):04X}_" for character in _UNFIT}
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_LIKE_A_SPELLING = "_(x[0-9A-Fa-f]{4})"
_OUTER_BLANKS = r"^\s|\s$|\n"
_AROUND = {
    Kind.NUMBER: ("><v>", "</v></c>"),
    Kind.TEXT: (' t="inlineStr"><is><t', "</t></is></c>"),
    Kind.BOOLEAN: (' t="b"><v>', "</v></c>"),
    Kind.FORMULA: ("><f>", "</f></c>"),
    Kind.ERROR: (' t="e"><v>', "</v></c>"),
}


def rows_xml(top: int, left: int, columns: Sequence[Cells], styles: Sequence[int], all_cells: bool) -> pl.Series:
    """A text for each row. Unless `all_cells`, a null without a style gets no cell."""
    numbers = pl.int_range(top + 1, top + 1 + height_of(columns[0]), eager=True).cast(pl.String)
    frame = {"number": numbers}
    number = pl.col("number")
    pieces = [pl.lit('<row r="'), number, pl.lit('">')]
    for column, (cells, style) in enumerate(zip(columns, styles, strict=True), left):
        start = pl.lit(f'<c r="{letters(column)}')
        attributes = f'" s="{style}"' if style else '"'
        forms = []
        for kind, values in cells.items():
            name = f"{column}{kind.name}"
            before, after = _AROUND[kind]
            frame[name] = _content(kind, values)
            if kind == Kind.TEXT:
                before += ' xml:space="preserve">' if values.str.contains(_OUTER_BLANKS).any() else ">"
            forms.append([start, number, pl.lit(attributes + before), pl.col(name), pl.lit(after)])
        if len(cells) == 1 and not values.null_count():
            pieces += forms[0]
        else:
            empty = [start, number, pl.lit(attributes + "/>")] if style or all_cells else [pl.lit("")]
            forms.append(empty)
            pieces.append(pl.coalesce(map(pl.concat_str, forms)))
    return pl.DataFrame(frame).select(pl.concat_str([*pieces, pl.lit("</row>")])).to_series()


def spelled(text: str) -> str:
    """One text, ready for an XML library."""
    return re.sub(_LIKE_A_SPELLING, r"_x005F_\1", text).translate(str.maketrans(_SPELLINGS))


def _content(kind: Kind, values: pl.Series) -> pl.Series:
    match kind:
        case Kind.NUMBER:
            return values.cast(pl.String).str.strip_suffix(".0")
        case Kind.BOOLEAN:
            return values.cast(pl.UInt8).cast(pl.String)
        case Kind.ERROR:
            return values.cast(pl.String).str.replace("true", "#NUM!")
    if values.str.contains(r"[&<>\x00-\x1f\ufffe\uffff]|_x").any():
        return values.str.replace_all(_LIKE_A_SPELLING, "_x005F_${1}").str.replace_many(_ENTITIES | _SPELLINGS)
    return values
