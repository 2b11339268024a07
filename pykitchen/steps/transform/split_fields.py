"""Split fields: one text becomes several fields, by position or by the start of each part.

>>> split = step("FieldSplitter", splitfield="size", delimiter="x", fields=fields("width:Integer, height:Integer"))
>>> show(grid("size", ["640x480"]), split)
width | height
640 | 480
"""

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, Operator, Tags, always, tag
from pykitchen.core import system
from pykitchen.formats.field_format import ParsedField
from pykitchen.toolkit.fields.edited_text import texts_of
from pykitchen.values import text
from pykitchen.values.exact import each, without

_KEYS = {name: name.upper() for name in ("name", "grouping", "decimal", "currency", "length", "precision", "null_if")}
_KEYS |= {"type": "DATA_TYPE", "mask": "FORMAT", "if_null": "DEFAULT", "trim": "TRIM_TYPE"}


class Part(ParsedField, inject=_KEYS):
    start: str = tag("id", "What its part starts with. If the first field has none, positions count.", inject="ID")
    drop_start: bool = tag("idrem", "That start is no part of the value.", inject="REMOVE_ID")

    def found_in(self, parts: pl.Series) -> pl.Series:
        texts = parts.list.filter(pl.element().str.starts_with(self.start)).list.first()
        return texts.str.strip_prefix(self.start) if self.drop_start else texts


class Settings(Tags):
    source: str = tag("splitfield", "The field to split, which the new ones replace.", inject="FIELD_TO_SPLIT")
    delimiter: str = tag("delimiter", "Between the parts.", variables=True, inject="DELIMITER")
    enclosure: str = tag("enclosure", "Around a part that holds delimiters.", variables=True, inject="ENCLOSURE")
    parts: tuple[Part, ...] = tag("fields/field", "The new fields.")


class SplitFields(Operator[Settings]):
    effects = always(ROW_BY_ROW)

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        parts = self._split(texts_of(batch, settings.source))
        columns = []
        for position, part in enumerate(settings.parts):
            texts = part.found_in(parts) if settings.parts[0].start else parts.list.get(position, null_on_oob=True)
            if settings.enclosure and system.switch("KETTLE_SPLIT_FIELDS_REMOVE_ENCLOSURE"):
                edge = pl.escape_regex(settings.enclosure)
                texts = texts.str.replace(f"(?s){edge}(.*){edge}", "${1}")
            columns.append(part.parsed(text.empty_as_null(texts) if text.empty_is_null() else texts))
        position = batch.fields.position(settings.source)
        return Batch.of([*batch.columns[:position], *columns, *batch.columns[position + 1 :]], len(batch))

    def _split(self, texts: pl.Series) -> pl.Series:
        settings = self.settings
        if not settings.delimiter:
            return pl.select(pl.concat_list(texts)).to_series()
        if settings.enclosure and texts.str.contains(settings.enclosure, literal=True).any():
            return each(texts, self._enclosed_parts, pl.List(pl.String), self._simply_enclosed_parts)
        return texts.str.split(settings.delimiter)

    def _enclosed_parts(self, value: str) -> list[str]:
        """As in Kettle, a piece with one enclosure opens or closes a part, and one with more than two closes it."""
        parts: list[str] = []
        is_open = False
        for piece in value.split(self.settings.delimiter):
            if is_open:
                parts[-1] += self.settings.delimiter + piece
            else:
                parts.append(piece)
            enclosures = piece.count(self.settings.enclosure)
            if enclosures == 1:
                is_open = not is_open
            elif enclosures > 2:
                is_open = False
        return parts

    def _simply_enclosed_parts(self, texts: pl.Series) -> pl.Series | None:
        """Serves texts whose parts have no more than one pair of enclosures."""
        settings = self.settings
        if len(settings.delimiter + settings.enclosure) != 2 or settings.delimiter == settings.enclosure:
            return None
        between, edge = (f"\\x{{{ord(sign):x}}}" for sign in (settings.delimiter, settings.enclosure))
        part = f"[^{between}{edge}]*(?:{edge}[^{edge}]*{edge}[^{between}{edge}]*)?{between}"
        ended = texts + settings.delimiter
        parts = without(ended, ~ended.str.contains(f"^(?:{part})*$")).str.extract_all(part)
        return parts.list.eval(pl.element().str.strip_suffix(settings.delimiter))
