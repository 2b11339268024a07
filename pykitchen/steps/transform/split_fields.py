"""Split fields: one text becomes several fields, by position or by the start of each part."""

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, Operator, Tags, always, tag
from pykitchen.core import system
from pykitchen.formats.field_format import ParsedField
from pykitchen.toolkit.fields.edited_text import texts_of
from pykitchen.values import text
from pykitchen.values.exact import each, without

_KEYS = {name: name.upper() for name in ("name", "grouping", "decimal", "currency", "length", "precision", "null_if")}


class Part(
    ParsedField, inject=_KEYS | {"type": "DATA_TYPE", "mask": "FORMAT", "if_null": "DEFAULT", "trim": "TRIM_TYPE"}
):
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
        s = self.settings
        parts = self._split(texts_of(batch, s.source))
        columns = []
        for position, part in enumerate(s.parts):
            texts = part.found_in(parts) if s.parts[0].start else parts.list.get(position, null_on_oob=True)
            if s.enclosure and system.switch("KETTLE_SPLIT_FIELDS_REMOVE_ENCLOSURE"):
                edge = pl.escape_regex(s.enclosure)
                texts = texts.str.replace(f"(?s){edge}(.*){edge}", "${1}")
            columns.append(part.parsed(text.empty_as_null(texts) if text.empty_is_null() else texts))
        position = batch.fields.position(s.source)
        return Batch.of([*batch.columns[:position], *columns, *batch.columns[position + 1 :]], len(batch))

    def _split(self, texts: pl.Series) -> pl.Series:
        s = self.settings
        if not s.delimiter:
            return pl.select(pl.concat_list(texts)).to_series()
        if s.enclosure and texts.str.contains(s.enclosure, literal=True).any():
            return each(texts, self._enclosed_parts, pl.List(pl.String), self._simply_enclosed_parts)
        return texts.str.split(s.delimiter)

    def _enclosed_parts(self, value: str) -> list[str]:
        parts, enclosed = list[str](), False
        for piece in value.split(self.settings.delimiter):
            parts.append(parts.pop() + self.settings.delimiter + piece if enclosed else piece)
            count = piece.count(self.settings.enclosure)
            enclosed = count <= 2 and enclosed != (count == 1)
        return parts

    def _simply_enclosed_parts(self, texts: pl.Series) -> pl.Series | None:
        """Serves texts whose parts have no more than one pair of enclosures."""
        s = self.settings
        if len(s.delimiter + s.enclosure) != 2 or s.delimiter == s.enclosure:
            return None
        between, edge = (f"\\x{{{ord(sign):x}}}" for sign in (s.delimiter, s.enclosure))
        part = f"[^{between}{edge}]*(?:{edge}[^{edge}]*{edge}[^{between}{edge}]*)?{between}"
        ended = texts + s.delimiter
        parts = without(ended, ~ended.str.contains(f"^(?:{part})*$")).str.extract_all(part)
        return parts.list.eval(pl.element().str.strip_suffix(s.delimiter))
