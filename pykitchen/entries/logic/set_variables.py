"""Set variables: from a properties file, then from a list.

>>> assignment = {"variable_name": "DAY", "variable_value": "Monday", "variable_type": "CURRENT_JOB"}
>>> is_set = entry("SIMPLE_EVAL", valuetype="variable", variablename="DAY", comparevalue="Monday")
>>> passes(entry("SET_VARIABLES", fields={"field": assignment}), is_set)
True
"""

from collections.abc import Iterator
from contextlib import suppress

from pykitchen.api import Assigned, Effects, Entry, KettleError, Result, Scope, Tags, at_run_time, locate, named, tag
from pykitchen.core import system
from pykitchen.core.redaction import shown_value
from pykitchen.core.variables import Variables
from pykitchen.storage import LocalFile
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

    def stored(self) -> list[Assignment]:
        """Those of the file."""
        if not self.file:
            return []
        file = locate(self.file)
        rule = "surrogateescape" if bad_character_rule() == "strict" else "replace"
        entries = system.read_properties(file.read_bytes().decode("utf-8-sig", rule), file)
        return [Assignment(name=name, value=value, scope=self.file_scope) for name, value in entries.items()]

    def expanded(self, assignment: Assignment, variables: Variables) -> tuple[str, str | None]:
        """Its name and value."""
        if not self.expands:
            return assignment.name, assignment.value
        return variables.expand(assignment.name), assignment.value and variables.expand(assignment.value)

    def foreseen(self, before: Variables) -> Iterator[Assigned]:
        """The file counts if it is a plain one on this machine, and can be read by now."""
        stored: list[Assignment] = []
        with suppress(KettleError, OSError, UnicodeError):
            if self.file and isinstance(file := locate(self.file), LocalFile) and file.path.is_file():
                stored = self.stored()
        variables = before.copy()
        for each in (*stored, *self.assignments):
            if each.name:
                name, value = self.expanded(each, variables)
                variables[name] = at_run_time(name) if value is None else value
                yield Assigned(name, variables[name], each.scope)


class SetVariables(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            sets_variables=[each.name for each in settings.assignments] + named(unknown=bool(settings.file)),
            assigns=settings.foreseen,
            reads_files=named(settings.file),
        )

    def run(self, previous: Result) -> Result:
        stored = self.settings.stored()
        for space in (self.variables, self.context.variables):
            space.update(self.memory.to_reset)  # so that X=${X}x does not grow in a loop
        for each in (*stored, *self.settings.assignments):
            if each.name:
                self._set(*self.settings.expanded(each, self.variables), each.scope)
        return previous.passed()

    def _set(self, name: str, value: str | None, scope: Scope) -> None:
        if scope == Scope.CURRENT:
            self.memory.to_reset[name] = self.context.parameter(name)
        self.variables.apply({name: value})
        if not self.context.set_variable(name, value, scope):
            raise KettleError(f"The variable [{name}] cannot be set in the parent job: there is none")
        self.log.detailed(f"Set variable {name} to value [{shown_value(name, value or '')}]")
