"""Select values: choose, rename and remove fields, then change their types and formats."""

from collections import Counter

from pykitchen.api import ROW_BY_ROW, Batch, Column, Field, Fields, KettleError, Operator, Tags, Type, always, tag
from pykitchen.core import system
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
        sizes = {"length": self.length, "precision": self.precision}
        return field.but(name=self.rename or field.name, **{k: n for k, n in sizes.items() if n != UNCHANGED})


class Removed(Tags):
    name: str = tag("name", "The field to remove.", inject="REMOVE_NAME")


class Changed(Selected):
    name: str = tag("name", "The field to change.", inject="META_NAME")
    rename: str = tag("rename", "Its new name.", inject="META_RENAME")
    length: int = tag("length", "Its new length.", default=UNCHANGED, inject="META_LENGTH")
    precision: int = tag("precision", "Its new precision.", default=UNCHANGED, inject="META_PRECISION")
    type: Type = tag("type", "Its new type.", inject="META_TYPE")
    mask: str = tag("conversion_mask", "Its new mask, which the conversion uses.", inject="META_CONVERSION_MASK")
    lenient_date: bool = tag("date_format_lenient", "Impossible dates roll over.", inject="META_DATE_FORMAT_LENIENT")
    locale: str = tag("date_format_locale", "The locale of its dates.", inject="META_DATE_FORMAT_LOCALE")
    zone: str = tag("date_format_timezone", "The time zone of its dates.", inject="META_DATE_FORMAT_TIMEZONE")
    lenient_number: bool = tag(
        "lenient_string_to_number", "A numeric prefix is enough.", inject="META_LENIENT_STRING_TO_NUMBER"
    )
    encoding: str = tag("encoding", "The charset between String and Binary.", inject="META_ENCODING")
    decimal: str = tag("decimal_symbol", "Its decimal sign.", inject="META_DECIMAL")
    grouping: str = tag("grouping_symbol", "Its grouping sign.", inject="META_GROUPING")
    currency: str = tag("currency_symbol", "Its currency sign.", inject="META_CURRENCY")
    storage: str = tag("storage_type", "`normal` converts a lazy field.", inject="META_STORAGE_TYPE")

    def converted(self, column: Column) -> Column:
        given = {name: getattr(self, name) for name in ("mask", "encoding", "decimal", "grouping", "currency")}
        always = {name: getattr(self, name) for name in ("lenient_date", "locale", "zone", "lenient_number")}
        column = column.but(name=self.rename or column.field.name, **always, **{k: v for k, v in given.items() if v})
        if self.type not in (Type.NONE, column.field.type):
            precision = _FIXED_PRECISIONS.get(column.field.type, column.field.precision)
            field = column.field.but(type=self.type, precision=precision, lazy=False, descending=False)
            if system.switch("KETTLE_COMPATIBILITY_SELECT_VALUES_TYPE_CHANGE_USES_TYPE_DEFAULTS"):
                field = Field(field.name, self.type, **always, **given)
            makes_dates = column.field.type.is_numeric and self.type.is_temporal
            column = Column(field, dates_of(column, self.type) if makes_dates else column.to(self.type))
        elif self.storage == "normal":
            column = column.settled()
        return Column(self.applied(column.field), column.stored)


class Settings(Tags):
    selected: tuple[Selected, ...] = tag("fields/field", "The fields to keep, in order; none keeps all.")
    keep_others: bool = tag("fields/select_unspecified", "Append the others, by name.", inject="SELECT_UNSPECIFIED")
    removed: tuple[Removed, ...] = tag("fields/remove", "The fields to remove.")
    changed: tuple[Changed, ...] = tag("fields/meta", "The fields whose metadata changes.")


class SelectValues(Operator[Settings]):
    error_code = "SELECT001"
    effects = always(ROW_BY_ROW)

    def bind(self, fields: Fields) -> None:
        s = self.settings
        lists = ([f.rename or f.name for f in s.selected], [f.name for f in s.removed], [f.name for f in s.changed])
        for names in lists:
            for name, count in Counter(names).items():
                if count > 1:
                    raise KettleError(f"The field [{name}] is listed {count} times. Give each a name of its own.")

    def process(self, batch: Batch) -> Batch:
        s = self.settings
        if s.selected:
            columns = [Column(each.applied(batch[each.name].field), batch[each.name].stored) for each in s.selected]
            if s.keep_others:
                others = set(batch.fields.names) - {batch[each.name].field.name for each in s.selected}
                columns += [batch[name] for name in sorted(others)]
            batch = Batch.of(columns).cloned()
        if s.removed:
            removed = {batch.fields.position(each.name) for each in s.removed}
            batch = batch.select(n for n in range(len(batch.fields)) if n not in removed)
        if s.changed:
            columns = batch.columns
            for each in s.changed:
                position = batch.fields.position(each.name)
                columns[position] = each.converted(columns[position])
            batch = Batch.of(columns)
        return batch
