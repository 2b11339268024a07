"""If field value is null: replaces null in all fields, in listed ones, or in those of listed types.

>>> show(grid("town", ["Oslo", None]), step("IfNull", replaceAllByValue="unknown"))
town
Oslo
unknown
"""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, Column, Fields, KettleError, Operator, Tags, Uses, always, tag
from pykitchen.toolkit.fields.replacement import Replacement

_TYPE_KEYS = {
    "name": "TYPE_NAME",
    "value": "TYPE_REPLACE_VALUE",
    "mask": "TYPE_REPLACE_MASK",
    "empty": "SET_TYPE_EMPTY_STRING",
}


class ForField(Replacement, inject={"empty": "SET_EMPTY_STRING"}):
    pass


class ForType(Replacement, inject=_TYPE_KEYS):
    pass


class Settings(Tags):
    by_field: bool = tag("selectFields", "Only the listed fields.", inject="SELECT_FIELDS")
    by_type: bool = tag("selectValuesType", "Only the fields of the listed types.", inject="SELECT_VALUES_TYPE")
    fields: tuple[ForField, ...] = tag("fields/field", "The listed fields. Variables are replaced.")
    types: tuple[ForType, ...] = tag("valuetypes/valuetype", "The listed types. Variables are replaced.")
    value: str = tag("replaceAllByValue", "Otherwise, the value for all fields.", inject="REPLACE_ALL_BY_VALUE")
    mask: str = tag("replaceAllMask", "The mask to read it under for dates.", inject="REPLACE_ALL_MASK")
    empty: bool = tag("setEmptyStringAll", "It is the empty string.", inject="SET_EMPTY_STRING_ALL")
    stored_as = {
        "valuetypes/valuetype/name": "type_name",
        "valuetypes/valuetype/value": "type_replace_value",
        "valuetypes/valuetype/mask": "type_replace_mask",
        "valuetypes/valuetype/set_type_empty_string": "set_type_empty_string",
    }

    def replacements(self, fields: Fields) -> Iterator[tuple[int, Replacement]]:
        """Each with the position of its field."""
        if self.by_field:
            for listed in self.fields:
                yield fields.position(listed.name), listed
        elif self.by_type:
            types = {each.name: each for each in self.types}
            for position, field in enumerate(fields):
                if field.type.value in types:
                    yield position, types[field.type.value]
        else:
            for position, field in enumerate(fields):
                if field.type.is_temporal:
                    yield position, Replacement(name=field.name, value=self.value, mask=self.mask, empty=False)
                else:
                    yield position, Replacement(name=field.name, value=self.value, mask="", empty=self.empty)


class IfNull(Operator[Settings]):
    error_code = "IFNULL001"
    effects = always(ROW_BY_ROW)
    replacements: list[tuple[int, Replacement, pl.Series | None]]
    """A field's position, its replacement, and that as a text with which a lazy field stays lazy."""

    @staticmethod
    def uses(settings: Settings) -> Uses | None:
        return Uses([each.name for each in settings.fields]) if settings.by_field else None

    def bind(self, fields: Fields) -> None:
        settings = self.settings
        if settings.by_field and not settings.fields:
            raise KettleError("The list of fields to replace null in is empty")
        if settings.by_type and not settings.by_field and not settings.types:
            raise KettleError("The list of types to replace null in is empty")
        self.replacements = []
        for position, written in settings.replacements(fields):
            replacement = written.expanded(self.variables.expand)
            lazy_text = replacement.as_lazy_text(fields[position]) if fields[position].lazy else None
            self.replacements.append((position, replacement, lazy_text))

    def process(self, batch: Batch) -> Batch:
        columns = batch.columns
        for position, replacement, text in self.replacements:
            given = columns[position]
            column = columns[position].settled()
            nulls = column.nulled().is_null()
            if text is not None and given.field.lazy:
                columns[position] = Column(given.field, text.zip_with(nulls, given.stored))
            else:
                columns[position] = replacement.put(column, nulls)
        return Batch.of(columns, len(batch))
