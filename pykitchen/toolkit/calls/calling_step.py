"""The parameters that steps give to the file that they call."""

from pykitchen.api import Callee, Effects, Handing, Listed, Tags, at_run_time, tag
from pykitchen.model.library import SubFile


class Passed(Tags):
    name: str = tag("variable", "The variable or parameter.", code="parameter_variable")
    field: str = tag("field", "In an executor, the field that gives its value.", code="parameter_field")
    value: str = tag("input", "Its value, which may hold variables; if blank, the caller's.", code="parameter_input")

    @property
    def foreseen(self) -> Listed:
        return Listed(self.name, self.value, at_run_time(self.name) if self.field.strip() else None)


class Parameters(Tags):
    listed: tuple[Passed, ...] = tag("variablemapping", "The values to give.")
    inherit: bool = tag("inherit_all_vars", "Pass all the caller's variables down.", code="parameter_inherit_all_vars")

    def effects(self, file: SubFile, callee: type[Callee]) -> Effects:
        """Of a step that calls the file with them."""
        handing = Handing(callee, [each.foreseen for each in self.listed if each.name], self.inherit)
        return Effects(calls=[file], hands=handing, sets_variables=[each.name for each in self.listed])
