"""Set variables: turns the fields of one row into variables.

>>> assignment = {"field_name": "day", "variable_name": "DAY", "variable_type": "PARENT_JOB"}
>>> setting = transformation(grid("day", ["Monday"]), step("SetVariable", fields={"field": assignment}))
>>> is_set = entry("SIMPLE_EVAL", valuetype="variable", variablename="DAY", comparevalue="Monday")
>>> passes(entry("TRANS", filename=setting), is_set)
True
"""

from collections.abc import Iterator

from pykitchen.api import Batch, Effects, KettleError, Scope, Step, Tags, tag
from pykitchen.core.redaction import shown_value


class Assignment(Tags):
    field: str = tag("field_name", "The field.")
    name: str = tag("variable_name", "The variable.")
    scope: Scope = tag("variable_type", "How far up it is set.")
    default: str = tag("default_value", "Its value if no row arrives; without one it is left alone.")


class Settings(Tags):
    assignments: tuple[Assignment, ...] = tag("fields/field", "The variables to set.")
    formatted: bool = tag("use_formatting", "Write the values under their masks.")


class SetVariables(Step[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            sets_variables=[each.name for each in settings.assignments], stays_because="it acts on the whole run"
        )

    def run(self) -> Iterator[Batch]:
        for batch in self.read():
            if self.counts.read > 1:
                raise KettleError("Only 1 input row was expected to set the variables and at least 2 were received.")
            for each in self.settings.assignments:
                if len(batch):
                    self._set(each, self._text(batch, each.field))
                elif each.default and not self.counts.read:
                    self._set(each, self.variables.expand(each.default))
            yield batch

    def _text(self, row: Batch, field: str) -> str:
        texts = row[field].texts() if self.settings.formatted else row[field].unmasked_texts()
        return texts.item() or ""

    def _set(self, assignment: Assignment, value: str) -> None:
        if not assignment.name:
            raise KettleError(f"The field [{assignment.field}] has no variable name")
        self.variables[assignment.name] = value
        if not self.context.set_variable(assignment.name, value, assignment.scope):
            job = "parent" if assignment.scope == Scope.PARENT else "grandparent"
            raise KettleError(f"The variable [{assignment.name}] cannot be set in the {job} job: there is none")
        self.log.basic(f"Set variable {assignment.name} to value [{shown_value(assignment.name, value)}]")
