"""What scripts ask of the engine. Depth 0 is the step or entry, 1 its file, 2 that file's caller, and so on."""

import functools
import itertools
from contextlib import suppress
from operator import itemgetter
from typing import Any

from pykitchen.core.errors import KettleError
from pykitchen.core.log import Level, console
from pykitchen.core.variables import Variables
from pykitchen.scripting.javascript import columns
from pykitchen.scripting.surroundings import Component, Execution


class KettleServices:
    def __init__(self, component: Component, execution: Execution) -> None:
        self._name = component.name
        self._executions = list(execution.lineage())
        self._parts: list[Component | Execution] = [component, *self._executions]
        self._properties = execution.properties
        self._session = functools.cache(component.connect)

    def lineage(self) -> list[dict[str, Any]]:
        files = [execution.definition for execution in self._executions]
        about = [
            {"kind": file.kind, "name": file.name, "file": file.file.url, "parameters": file.parameters}
            for file in files
        ]
        return [{"name": self._name, "parameters": []}, *about]

    def variable(self, depth: int, name: str) -> str | None:
        return self._parts[depth].variables.get(name)

    def variable_names(self, depth: int) -> list[str]:
        return list(self._parts[depth].variables)

    def expand(self, depth: int, text: str) -> str:
        return self._parts[depth].variables.expand(text)

    def set_variables(self, changes: list[tuple[int, int | None, str, str | None]]) -> None:
        """Each change holds from its first depth to its last or, without a last, in the whole run."""
        for first, last, name, value in changes:
            for space in self._spaces(first, last):
                if value is None:
                    space.pop(name, None)
                else:
                    space[name] = value

    def _spaces(self, first: int, last: int | None) -> list[Variables]:
        if first == last:
            return [part.variables for part in self._parts[first : first + 1]]
        spaces = [self._parts[0].variables, *self._executions[0].script_spaces()]
        return [*spaces, self._properties] if last is None else spaces[first : last + 1]

    def property(self, name: str) -> str | None:
        return self._properties.get(name)

    def set_property(self, name: str, value: str) -> str | None:
        old = self._properties.get(name)
        self._properties[name] = value
        return old

    def log(self, *entries: tuple[int | None, str, str]) -> None:
        """Each is a depth, or None for the console, a level and a message."""
        for (depth, level), alike in itertools.groupby(entries, itemgetter(0, 1)):
            messages = map(itemgetter(2), alike)
            if depth is None:
                console("".join(messages), Level[level])
            else:
                self._parts[depth].log.write(Level[level], *messages)

    def stop_all(self, depth: int) -> None:
        self._executions[max(depth - 1, 0)].stop.set()

    def connection(self, depth: int, name: str) -> dict[str, str] | None:
        with suppress(KettleError):
            found = self._executions[depth - 1].definition.connection(name, self._parts[0].variables)
            return {
                key: getattr(found, key) for key in ("name", "type", "host", "port", "database", "user", "password")
            }
        return None

    def jdbc_driver(self, name: str) -> tuple[str, str]:
        from pykitchen.scripting.jvm.databases import url_and_driver

        return url_and_driver(self._executions[0].definition.connection(name, self._parts[0].variables))

    def query(self, connection: str, sql: str, limit: int = 0) -> dict[str, Any]:
        return columns.table(self._session(connection).fetch(sql, limit=limit))

    def execute_sql(self, connection: str, sql: str, single: bool) -> None:
        from pykitchen.db.scripts import run_script

        run_script(self._session(connection), sql, single)
