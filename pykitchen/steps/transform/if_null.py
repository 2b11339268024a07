"""If field value is null: replaces null in all fields, in listed ones, or in those of listed types."""

from collections.abc import Iterator

from pykitchen.api import ROW_BY_ROW, Batch, Column, Fields, KettleError, Operator, Tags, always, tag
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

    def replacements(self, fields: Fields) -> Iterator[tuple[int, Replacement]]:
        if self.by_field:
            yield from ((fields.position(each.name), each) for each in self.fields)
        elif self.by_type:
            types = {each.name: each for each in self.types}
            yield from ((n, types[field.type.value]) for n, field in enumerate(fields) if field.type.value in types)
        else:
            for position, field in enumerate(fields):
                mask, empty = (self.mask, False) if field.type.is_temporal else ("", self.empty)
                yield position, Replacement(name=field.name, value=self.value, mask=mask, empty=empty)


class IfNull(Operator[Settings]):
    error_code = "IFNULL001"
    effects = always(ROW_BY_ROW)

    def bind(self, fields: Fields) -> None:
        s, expand = self.settings, self.variables.expand
        if (s.by_field or s.by_type) and not (s.fields if s.by_field else s.types):
            raise KettleError(f"The list of {'fields' if s.by_field else 'types'} to replace null in is empty")
        self.replacements = [(position, each.expanded(expand)) for position, each in s.replacements(fields)]
        self.lazy_texts = [each.as_lazy_text(fields[n]) if fields[n].lazy else None for n, each in self.replacements]

    def process(self, batch: Batch) -> Batch:
        columns = batch.columns
        for (position, replacement), text in zip(self.replacements, self.lazy_texts, strict=True):
            given, column = columns[position], columns[position].settled()
            nulls = column.nulled().is_null()
            if text is not None and given.field.lazy:
                columns[position] = Column(given.field, text.zip_with(nulls, given.stored))
            else:
                columns[position] = replacement.put(column, nulls)
        return Batch.of(columns, len(batch))
