"""Rows as delimited text, the way Text file output and Concat fields write them."""

import polars as pl

from pykitchen.api import Batch, Column, Field, Tags, Trim, Type, tag
from pykitchen.steps.field_format import FieldFormat
from pykitchen.values import text

LONGEST_PADDING = 9_999_999
"""Kettle's mark for text of any length. Text that is declared this long or longer is not padded."""


class OutputField(FieldFormat):
    null_text: str = tag("nullif", "What to write for null.")

    def applied(self, field: Field) -> Field:
        own = {name: getattr(self, name) for name in ("length", "precision", "decimal", "grouping", "currency", "trim")}
        return field.but(mask=self.mask or field.mask, **own)


class Delimited(Tags):
    separator: str = tag("separator", "Between fields.", variables=True)
    enclosure: str = tag("enclosure", "Around text that needs it.", variables=True)
    force_enclosure: bool = tag("enclosure_forced", "Enclose all text.")
    never_enclose: bool = tag("enclosure_fix_disabled", "Do not enclose text that holds a separator.", default=True)
    pad: bool = tag("file/pad", "Turns the forced enclosure off; text with a length is padded in any case.")
    fast_dump: bool = tag("file/fast_dump", "Ignore masks and lengths.")
    fields: tuple[OutputField, ...] = tag("fields/field", "The fields to write; none writes all.")

    def header(self, batch: Batch) -> str:
        named = [(each.name, batch[each.name].field) for each in self.fields] or [(f.name, f) for f in batch.fields]
        return self.separator.join(
            self.enclosure + name + self.enclosure if self._encloses_name(name, field) else name
            for name, field in named
        )

    def cells(self, batch: Batch) -> pl.DataFrame:
        """A column of finished text for each field."""
        cells = [self._cells(batch[each.name], each) for each in self.fields] or [self._cells(c) for c in batch.columns]
        return pl.DataFrame(
            {f"c{n}": texts for n, texts in enumerate(cells or [pl.repeat("", len(batch), eager=True)])}
        )

    def lines(self, batch: Batch) -> pl.Series:
        return self.cells(batch).select(pl.concat_str(pl.all(), separator=self.separator)).to_series()

    def _cells(self, column: Column, listed: OutputField | None = None) -> pl.Series:
        if listed:
            column = Column(listed.applied(column.field), column.stored)
        texts = self._texts(column, padded=listed is not None)
        if listed and listed.null_text:
            texts = texts.set(column.nulled().is_null(), listed.null_text)
        texts = texts.fill_null("")
        return self._enclosed(texts) if column.field.type == Type.STRING and self.enclosure else texts

    def _texts(self, column: Column, padded: bool) -> pl.Series:
        field = column.field
        if field.lazy and (self.fast_dump or _written_as_read(field)):
            return column.stored
        if self.fast_dump:
            return column.java_texts()
        texts, sized = column.texts(), 0 <= field.length < LONGEST_PADDING
        if field.type == Type.STRING and sized:
            blank = texts.fill_null("") if padded and field.trim == Trim.NONE else texts
            return text.fitted(blank, field.length)
        return texts

    def _enclosed(self, texts: pl.Series) -> pl.Series:
        if self.force_enclosure and not self.pad:
            needed = texts != ""
        elif self.never_enclose:
            return texts
        else:
            needed = texts.str.contains_any([sign for sign in (self.separator, self.enclosure) if sign])
        if not needed.any():
            return texts
        doubled = texts.str.replace_all(self.enclosure, self.enclosure * 2, literal=True)
        return (self.enclosure + doubled + self.enclosure).zip_with(needed, texts)

    def _encloses_name(self, name: str, field: Field) -> bool:
        holds_sign = any(sign and sign in name for sign in (self.separator, self.enclosure))
        return (self.force_enclosure and field.type == Type.STRING) or (holds_sign and not self.never_enclose)


def _written_as_read(field: Field) -> bool:
    """Kettle passes a lazy Date or Boolean through, unless its format has changed."""
    unchanged = field.type == Type.BOOLEAN or (
        field.type.is_temporal and field.source and field.mask == field.source.mask
    )
    return bool(unchanged) and field.trim == Trim.NONE
