"""Set session variables: keeps the fields of one row for this transformation and those that call it.

>>> setting = step("SetSessionVariableStep", fields={"field": {"name": "day", "variable": "DAY"}})
>>> getting = step("GetSessionVariableStep", fields={"field": {"name": "again", "variable": "DAY"}})
>>> show(grid("day", ["Monday"]), setting, getting)
day | again
Monday | Monday
"""

from collections.abc import Iterator

from pykitchen.api import Batch, Effects, KettleError, Scope, Step, Tags, tag
from pykitchen.core.redaction import shown_value
from pykitchen.toolkit.session_variables import stand_in


class Assignment(Tags):
    field: str = tag("name", "The field.")
    name: str = tag("variable", "The session variable.", variables=True, required=True, code="field_variable_name")
    default: str = tag("default_value", "Its value if there is no row, or no such field.", variables=True)


class Settings(Tags):
    assignments: tuple[Assignment, ...] = tag("fields/field", "The variables to set.")
    formatted: bool = tag("use_formatting", "Write the values under their masks.")


class SetSessionVariables(Step[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        names = [stand_in(each.name) for each in settings.assignments]
        return Effects(sets_variables=names, stays_because="it acts on the whole run")

    def run(self) -> Iterator[Batch]:
        for batch in self.read():
            if self.counts.read > 1:
                raise KettleError("Only 1 input row was expected to set the variables and at least 2 were received.")
            if len(batch) or not self.counts.read:
                for each in self.settings.assignments:
                    self._set(each.name, self._text(batch, each))
            yield batch

    def _text(self, row: Batch, assignment: Assignment) -> str | None:
        if not len(row) or row.fields.find(assignment.field) is None:
            return assignment.default or None
        column = row[assignment.field]
        text: str | None = (column.texts() if self.settings.formatted else column.unmasked_texts()).item()
        return text

    def _set(self, name: str, value: str | None) -> None:
        self.context.set_variable(stand_in(name), value, Scope.CURRENT)
        self.log.basic(f"Set session variable {name} to value [{shown_value(name, value or '')}]")
