"""Metadata structure of stream: one row for each incoming field."""

from collections.abc import Iterator

from pykitchen.api import Batch, Column, Copy, Effects, Field, Step, Tags, Type, always, tag


class Settings(Tags):
    add_count: bool = tag("outputRowcount", "Add the number of incoming rows.")
    count_field: str = tag("rowcountField", "The field for it.")


class MetadataStructure(Step[Settings]):
    effects = always(Effects(watches_others=True))

    def run(self) -> Iterator[Batch]:
        fields, count = list[Field](), 0
        for batch in self.read():
            fields, count = list(batch.fields) if len(batch) else fields, count + len(batch)
        origins = [self._origin(self.copy, field) for field in fields]
        from_query = [origin.step.comments_fields for origin in origins]
        yield Batch.of(
            [
                _integers("Position", list(range(1, len(fields) + 1))),
                Column.of(Field("Fieldname"), [field.name for field in fields]),
                Column.of(Field("Comments"), [f.name if q else None for f, q in zip(fields, from_query, strict=True)]),
                Column.of(Field("Type"), [field.type.value for field in fields]),
                _integers("Length", [field.length for field in fields]),
                _integers("Precision", [_precision(field) for field in fields]),
                Column.of(Field("Origin"), [origin.part.name for origin in origins]),
                *([_integers(self.settings.count_field, [count] * len(fields))] if self.settings.add_count else []),
            ]
        )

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
