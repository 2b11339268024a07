"""Select values: choose, rename and remove fields, then change their types and formats.

>>> selection = {"field": {"name": "qty", "rename": "count"}, "meta": {"name": "count", "type": "Integer"}}
>>> show(grid("note, qty", [("urgent", "007")]), step("SelectValues", fields=selection))
count
7
"""

from collections import Counter
from collections.abc import Iterable

from pykitchen.api import ROW_BY_ROW, Batch, Column, Field, Fields, KettleError, Operator, Tags, Type, Uses, always, tag
from pykitchen.core import system
from pykitchen.model.codes import Code
from pykitchen.values.numbered_dates import dates_of

UNCHANGED = -2
_FIXED_PRECISIONS = {Type.INTEGER: 0, Type.BINARY: 0, Type.STRING: -1, Type.BOOLEAN: -1}
"""What these types hand on to a new type, whatever precision they were given."""


class Selected(Tags):
    name: str = tag("name", "The incoming field.", inject="FIELD_NAME")
    rename: str = tag("rename", "Its new name.", inject="FIELD_RENAME")
    length: int = tag("length", "Its new length.", default=UNCHANGED, inject="FIELD_LENGTH")
    precision: int = tag("precision", "Its new precision.", default=UNCHANGED, inject="FIELD_PRECISION")

    def applied(self, field: Field) -> Field:
        return field.but(
            name=self.rename or field.name,
            length=field.length if self.length == UNCHANGED else self.length,
            precision=field.precision if self.precision == UNCHANGED else self.precision,
        )


class Removed(Tags):
    name: str = tag("name", "The field to remove.", inject="REMOVE_NAME")


class Changed(Selected):
    name: str = tag("name", "The field to change.", inject="META_NAME")
    rename: str = tag("rename", "Its new name.", inject="META_RENAME")
    length: int = tag("length", "Its new length.", default=UNCHANGED, inject="META_LENGTH")
    precision: int = tag("precision", "Its new precision.", default=UNCHANGED, inject="META_PRECISION")
    type: Type = tag(
        "type", "Its new type.", inject="META_TYPE", code=Code(form=lambda number: Type(number).value, is_number=True)
    )
    mask: str = tag("conversion_mask", "Its new mask, which the conversion uses.", inject="META_CONVERSION_MASK")
    lenient_date: bool = tag("date_format_lenient", "Impossible dates roll over.", inject="META_DATE_FORMAT_LENIENT")
    locale: str = tag("date_format_locale", "The locale of its dates.", inject="META_DATE_FORMAT_LOCALE")
    zone: str = tag("date_format_timezone", "The time zone of its dates.", inject="META_DATE_FORMAT_TIMEZONE")
    lenient_number: bool = tag(
        "lenient_string_to_number", "A numeric prefix is enough.", inject="META_LENIENT_STRING_TO_NUMBER"
    )
    encoding: str = tag("encoding", "The charset between String and Binary.", inject="META_ENCODING")
    decimal: str = tag("decimal_symbol", "Its decimal sign.", inject="META_DECIMAL", code="meta_edecimal_symbol")
    grouping: str = tag("grouping_symbol", "Its grouping sign.", inject="META_GROUPING")
    currency: str = tag("currency_symbol", "Its currency sign.", inject="META_CURRENCY")
    storage: str = tag("storage_type", "`normal` converts a lazy field.", inject="META_STORAGE_TYPE")

    def converted(self, column: Column) -> Column:
        column = Column(self._formatted(column.field), column.stored)
        if self.type not in (Type.NONE, column.field.type):
            makes_dates = column.field.type.is_numeric and self.type.is_temporal
            values = dates_of(column, self.type) if makes_dates else column.to(self.type)
            column = Column(self._retyped(column.field), values)
        elif self.storage == "normal":
            column = column.settled()
        return Column(self.applied(column.field), column.stored)

    def _formatted(self, field: Field) -> Field:
        """The mask, charset and signs stay unless they are given. The rest is always set."""
        return field.but(
            name=self.rename or field.name,
            mask=self.mask or field.mask,
            encoding=self.encoding or field.encoding,
            decimal=self.decimal or field.decimal,
            grouping=self.grouping or field.grouping,
            currency=self.currency or field.currency,
            lenient_date=self.lenient_date,
            locale=self.locale,
            zone=self.zone,
            lenient_number=self.lenient_number,
        )

    def _retyped(self, field: Field) -> Field:
        if system.switch("KETTLE_COMPATIBILITY_SELECT_VALUES_TYPE_CHANGE_USES_TYPE_DEFAULTS"):
            return self._formatted(Field(field.name, self.type, mask=""))
        precision = _FIXED_PRECISIONS.get(field.type, field.precision)
        return field.but(type=self.type, precision=precision, lazy=False, descending=False)


class Settings(Tags):
    selected: tuple[Selected, ...] = tag("fields/field", "The fields to keep, in order; none keeps all.")
    keep_others: bool = tag("fields/select_unspecified", "Append the others, by name.", inject="SELECT_UNSPECIFIED")
    removed: tuple[Removed, ...] = tag("fields/remove", "The fields to remove.")
    changed: tuple[Changed, ...] = tag("fields/meta", "The fields whose metadata changes.")


class SelectValues(Operator[Settings]):
    error_code = "SELECT001"
    effects = always(ROW_BY_ROW)

    @staticmethod
    def uses(settings: Settings) -> Uses:
        names = [each.name for each in (*settings.selected, *settings.changed)]
        return Uses(names, passes_on=settings.keep_others or not settings.selected)

    def bind(self, fields: Fields) -> None:
        _require_distinct(each.rename or each.name for each in self.settings.selected)
        _require_distinct(each.name for each in self.settings.removed)
        _require_distinct(each.name for each in self.settings.changed)

    def process(self, batch: Batch) -> Batch:
        if self.settings.selected:
            batch = self._selected(batch)
        if self.settings.removed:
            batch = batch.dropping({batch.fields.position(each.name) for each in self.settings.removed})
        if self.settings.changed:
            batch = self._changed(batch)
        return batch

    def _selected(self, batch: Batch) -> Batch:
        columns = []
        others = set(batch.fields.names)
        for each in self.settings.selected:
            column = batch[each.name]
            columns.append(Column(each.applied(column.field), column.stored))
            others.discard(column.field.name)
        if self.settings.keep_others:
            columns += [batch[name] for name in sorted(others)]
        return Batch.of(columns).cloned()

    def _changed(self, batch: Batch) -> Batch:
        columns = batch.columns
        for each in self.settings.changed:
            position = batch.fields.position(each.name)
            columns[position] = each.converted(columns[position])
        return Batch.of(columns)


def _require_distinct(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise KettleError(f"The field [{name}] is listed {count} times. Give each a name of its own.")
