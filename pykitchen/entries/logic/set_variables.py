"""Set variables: from a properties file, then from a list.

>>> assignment = {"variable_name": "DAY", "variable_value": "Monday", "variable_type": "CURRENT_JOB"}
>>> is_set = entry("SIMPLE_EVAL", valuetype="variable", variablename="DAY", comparevalue="Monday")
>>> passes(entry("SET_VARIABLES", fields={"field": assignment}), is_set)
True
"""

from pykitchen.api import Effects, Entry, KettleError, Result, Scope, Tags, locate, named, tag
from pykitchen.core import system
from pykitchen.core.redaction import shown_value
from pykitchen.values.text import bad_character_rule


class Assignment(Tags):
    name: str = tag("variable_name", "The variable.")
    value: str | None = tag("variable_value", "Its value; a blank one unsets it.")
    scope: Scope = tag("variable_type", "How far up it is set.")


class Settings(Tags):
    file: str = tag("filename", "A properties file, in UTF-8.", variables=True)
    file_scope: Scope = tag("file_variable_type", "How far up its variables are set.")
    assignments: tuple[Assignment, ...] = tag("fields/field", "The variables to set.")
    expands: bool = tag("replacevars", "Replace variables in names and values now.")


class SetVariables(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            sets_variables=[each.name for each in settings.assignments] + named(unknown=bool(settings.file)),
            reads_files=named(settings.file),
        )

    def run(self, previous: Result) -> Result:
        settings = self.settings
        stored = [
            Assignment(name=name, value=value, scope=settings.file_scope) for name, value in self._stored().items()
        ]
        for space in (self.variables, self.context.variables):
            space.update(self.memory.to_reset)  # so that X=${X}x does not grow in a loop
        for each in (*stored, *settings.assignments):
            if not each.name:
                continue
            name = each.name
            value = each.value
            if settings.expands:
                name = self.variables.expand(name)
                value = value and self.variables.expand(value)
            self._set(name, value, each.scope)
        return previous.passed()

    def _stored(self) -> dict[str, str]:
        if not self.settings.file:
            return {}
        file = locate(self.settings.file)
        rule = "surrogateescape" if bad_character_rule() == "strict" else "replace"
        return system.read_properties(file.read_bytes().decode("utf-8-sig", rule), file)

    def _set(self, name: str, value: str | None, scope: Scope) -> None:
        if scope == Scope.CURRENT:
            self.memory.to_reset[name] = self.context.parameter(name)
        self.variables.apply({name: value})
        if not self.context.set_variable(name, value, scope):
            raise KettleError(f"The variable [{name}] cannot be set in the parent job: there is none")
        self.log.detailed(f"Set variable {name} to value [{shown_value(name, value or '')}]")
