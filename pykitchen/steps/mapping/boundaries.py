"""Mapping input specification and Mapping output specification: where a sub-transformation meets its caller.

>>> expected = fields("name") | {"select_unspecified": True}
>>> _ = transformation(step("MappingInput", fields=expected), step("MappingOutput"), path="inner.ktr")
>>> show(grid("zip, city, name", [("4000", "Porto", "Ana")]), step("Mapping", filename="inner.ktr"))
name | city | zip
Ana | Porto | 4000
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pykitchen.api import ROW_BY_ROW, Batch, Fields, NoSettings, Step, Tags, always, tag
from pykitchen.formats.field_format import FieldFormat


class Rename(NamedTuple):
    old: str
    new: str
    required: bool = False


def renamed(batch: Batch, renames: Iterable[Rename]) -> Batch:
    """A rename prefers a field that still has its own name, so two fields can swap theirs."""
    fields = batch.fields
    for old, new, required in renames:
        position = batch.fields.find(old)
        if position is None or fields[position] is not batch.fields[position]:
            position = fields.position(old) if required and len(batch) else fields.find(old)
        fields = Fields(field.but(name=new) if place == position else field for place, field in enumerate(fields))
    return batch if fields is batch.fields else Batch(Fields.of(fields), batch.frame)


class InputSettings(Tags):
    fields: tuple[FieldFormat, ...] = tag("fields/field", "The fields that it expects; others pass through.")
    reorder: bool = tag("fields/select_unspecified", "Put those first, and the others behind them by name.")


class MappingInput(Step[InputSettings]):
    """The caller shares its renames under this copy."""

    effects = always(ROW_BY_ROW)

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        declared = [each.field for each in settings.fields if each.name]
        for given in self.read():
            batch = renamed(given, self.context.shared(self.copy, ()))
            if not len(batch) and any(batch.fields.find(field.name) is None for field in declared):
                yield Batch.nulls(declared)
            elif settings.reorder:
                first = [batch.fields.named(field.name).name for field in declared]
                yield batch.select([*first, *sorted(set(batch.fields.names) - set(first))])
            else:
                yield batch


class Injector(MappingInput):
    """Takes the rows of a Single threader or of metadata injection. A mapping gives it none."""


class MappingOutput(Step[NoSettings]):
    effects = always(ROW_BY_ROW)

    def run(self) -> Iterator[Batch]:
        return (renamed(batch, self.context.shared(self.copy, ())) for batch in self.read())
