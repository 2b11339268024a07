"""Rows as delimited text, the way Text file output and Concat fields write them."""

import polars as pl

from pykitchen.api import Batch, Column, Field, Tags, Trim, Type, tag
from pykitchen.formats.field_format import FieldFormat
from pykitchen.formats.text.typed import injection_keys
from pykitchen.values import text
from pykitchen.values.batch import framed
from pykitchen.values.column import number_format, writing_mask
from pykitchen.values.stacking import stacked

LONGEST_PADDING = 9_999_999
"""Kettle's mark for text of any length. Text that is declared this long or longer is not padded."""
_IN_NO_NAME = (",", ";", "|", "\t")
"""Separators that no name of a month, day or zone holds."""


class OutputField(FieldFormat, inject=injection_keys("OUTPUT_", name="FIELDNAME", trim="TRIM")):
    null_text: str = tag("nullif", "What to write for null.", inject="OUTPUT_NULL")

    def applied(self, field: Field) -> Field:
        own = {name: getattr(self, name) for name in ("length", "precision", "decimal", "grouping", "currency", "trim")}
        return field.but(mask=self.mask or field.mask, **own)


class Delimited(Tags):
    separator: str = tag("separator", "Between fields.", variables=True, inject="SEPARATOR")
    enclosure: str = tag("enclosure", "Around text that needs it.", variables=True, inject="ENCLOSURE")
    force_enclosure: bool = tag("enclosure_forced", "Enclose all text.", inject="FORCE_ENCLOSURE")
    never_enclose: bool = tag(
        "enclosure_fix_disabled",
        "Do not enclose text that holds a separator.",
        default=True,
        inject="DISABLE_ENCLOSURE_FIX",
    )
    pad: bool = tag(
        "file/pad",
        "Turns the forced enclosure off; text with a length is padded in any case.",
        inject="RIGHT_PAD_FIELDS",
    )
    fast_dump: bool = tag("file/fast_dump", "Ignore masks and lengths.", inject="FAST_DATA_DUMP")
    fields: tuple[OutputField, ...] = tag("fields/field", "The fields to write; none writes all.")

    def header(self, batch: Batch) -> str:
        if self.fields:
            return self.separator.join(self._title(each.name, batch[each.name].field) for each in self.fields)
        return self.separator.join(self._title(field.name, field) for field in batch.fields)

    def lines(self, batch: Batch) -> pl.Series:
        """The text of each row, as Concat fields gives it."""
        return self.joined(_as_frame(stacked(self._cells, *self._columns(batch)), len(batch)))

    def cells(self, batch: Batch) -> pl.DataFrame:
        """What a file gets for each field, or null for nothing.

        Bytes stay bytes, and a number that holds the separator is enclosed too.
        """
        return _as_frame(stacked(self._file_cells, *self._columns(batch)), len(batch))

    def joined(self, cells: pl.DataFrame) -> pl.Series:
        return cells.select(pl.concat_str(pl.all().fill_null(""), separator=self.separator)).to_series()

    def _may_hold_separator(self, field: Field, null_text: str | None) -> bool:
        """False if its mask rules that out, so that its texts need no search."""
        if field.lazy or self.fast_dump or self.separator not in _IN_NO_NAME:
            return True
        if null_text and self.separator in null_text:
            return True
        if field.type.is_numeric:
            mask = number_format(field)
            grouping = mask.grouping if mask.group_size else ""
            return self.separator in "".join([mask.decimal, grouping, *mask.positive, *mask.negative])
        return not field.type.is_temporal or self.separator in writing_mask(field)

    def _columns(self, batch: Batch) -> tuple[list[Column], list[str | None]]:
        """The columns to write, and each one's text for null. That is None unless the fields are listed."""
        if not self.fields:
            return batch.columns, [None] * len(batch.fields)
        columns = []
        for listed in self.fields:
            column = batch[listed.name]
            columns.append(Column(listed.applied(column.field), column.stored))
        return columns, [listed.null_text for listed in self.fields]

    def _file_cells(self, column: Column, null_text: str | None) -> pl.Series:
        kind = column.field.type
        if kind == Type.BINARY:
            return column.values.fill_null((null_text or "").encode())
        cells = self._cells(column, null_text)
        encloses = self.separator and self.enclosure and not self.never_enclose
        if kind != Type.STRING and encloses and self._may_hold_separator(column.field, null_text):
            return self._enclosed_around([self.separator], cells, cells)
        return cells

    def _cells(self, column: Column, null_text: str | None) -> pl.Series:
        texts = self._texts(column, padded=null_text is not None)
        if null_text:
            texts = texts.set(column.nulled().is_null(), null_text)
        if column.field.type != Type.STRING or not self.enclosure:
            return texts
        if self.force_enclosure and not self.pad:
            return self._enclosed(texts, texts != "")
        if self.never_enclose:
            return texts
        signs = [sign for sign in (self.separator, self.enclosure) if sign]
        gains_signs = null_text or " " in "".join(signs)
        return self._enclosed_around(signs, texts, texts if gains_signs else column.stored)

    def _texts(self, column: Column, padded: bool) -> pl.Series:
        if column.field.is_unchecked:
            column = column.settled()
        field = column.field
        if field.lazy and (self.fast_dump or _written_as_read(field)):
            return column.stored
        if self.fast_dump:
            return column.java_texts()
        texts = column.texts()
        sized = 0 <= field.length < LONGEST_PADDING
        if field.type == Type.STRING and sized:
            return text.fitted(texts.fill_null("") if padded else texts, field.length)
        if field.lazy and field.type in (Type.INTEGER, Type.NUMBER) and padded and sized:
            return texts.fill_null(" " * field.length)
        return texts

    def _enclosed_around(self, signs: list[str], texts: pl.Series, unpadded: pl.Series) -> pl.Series:
        """unpadded: texts that have all their signs, and may be quicker to search."""
        if not text.holds_any(unpadded, signs):
            return texts
        return self._enclosed(texts, texts.str.contains("|".join(map(pl.escape_regex, signs))))

    def _enclosed(self, texts: pl.Series, needed: pl.Series) -> pl.Series:
        rows = needed.arg_true()
        inside = texts.gather(rows)
        if text.holds_any(inside, [self.enclosure]):
            inside = inside.str.replace_all(self.enclosure, self.enclosure * 2, literal=True)
        sign = pl.Series([self.enclosure])
        return texts.clone().scatter(rows, sign + inside + sign)

    def _title(self, name: str, field: Field) -> str:
        is_forced = self.force_enclosure and field.type == Type.STRING
        holds_sign = any(sign and sign in name for sign in (self.separator, self.enclosure))
        if is_forced or (holds_sign and not self.never_enclose):
            return self.enclosure + name.replace(self.enclosure, self.enclosure * 2) + self.enclosure
        return name


def _as_frame(cells: list[pl.Series], height: int) -> pl.DataFrame:
    return framed(cells or [pl.repeat("", height, eager=True)])


def _written_as_read(field: Field) -> bool:
    """Kettle passes a lazy Date or Boolean through, unless its format has changed."""
    source = field.source or field
    if field.type == Type.BOOLEAN:
        return field.trim == source.trim == Trim.NONE
    return field.type.is_temporal and field.mask == source.mask and field.trim == Trim.NONE
