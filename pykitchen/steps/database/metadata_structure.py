"""Metadata structure of stream: one row for each incoming field.

>>> show(grid("id:Integer, name", [(1, "Köln")]), step("StepMetastructure"))
Position | Fieldname | Comments | Type | Length | Precision | Origin
1 | id | null | Integer | -1 | 0 | grid
2 | name | null | String | -1 | -1 | grid
"""

from collections.abc import Iterator

from pykitchen.api import Batch, Column, Copy, Effects, Field, Step, Tags, Type, always, tag


class Settings(Tags):
    add_count: bool = tag("outputRowcount", "Add the number of incoming rows.")
    count_field: str = tag("rowcountField", "The field for it.")


class MetadataStructure(Step[Settings]):
    effects = always(Effects(watches_others=True))

    def run(self) -> Iterator[Batch]:
        fields: list[Field] = []
        count = 0
        for batch in self.read():
            if len(batch):
                fields = list(batch.fields)
                count += len(batch)
        origins = [self._origin(self.copy, field) for field in fields]
        comments = [
            field.name if origin.step.comments_fields else None for field, origin in zip(fields, origins, strict=True)
        ]
        columns = [
            _integers("Position", list(range(1, len(fields) + 1))),
            Column.of(Field("Fieldname"), [field.name for field in fields]),
            Column.of(Field("Comments"), comments),
            Column.of(Field("Type"), [field.type.value for field in fields]),
            _integers("Length", [field.length for field in fields]),
            _integers("Precision", [_precision(field) for field in fields]),
            Column.of(Field("Origin"), [origin.part.name for origin in origins]),
        ]
        if self.settings.add_count:
            columns.append(_integers(self.settings.count_field, [count] * len(fields)))
        yield Batch.of(columns)

    def _origin(self, copy: Copy, field: Field) -> Copy:
        """The step furthest upstream from which the field has come unchanged."""
        for other in self.context.sources_of(copy):
            if field in other.layout.fields or not other.layout.fields:
                return self._origin(other, field)
        return copy


def _integers(name: str, values: list[int]) -> Column:
    return Column.of(Field(name, Type.INTEGER, -1, 0), values)


def _precision(field: Field) -> int:
    return {Type.INTEGER: 0, Type.BOOLEAN: -1, Type.STRING: -1}.get(field.type, field.precision)
