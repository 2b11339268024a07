"""What is stored of a finished entry, and how its passwords are left out."""

import dataclasses
import io
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple, Self

import polars as pl

from pykitchen import storage
from pykitchen.core import system
from pykitchen.core.redaction import names_a_password, without_passwords
from pykitchen.core.variables import Variables
from pykitchen.engine.namespaces import Memory
from pykitchen.engine.result import Counts, FileKind, Result, ResultFile
from pykitchen.model.passwords import decrypt
from pykitchen.values.batch import Batch
from pykitchen.values.fields import Field, Fields, Trim, Type
from pykitchen.watchers.history.passwords import Passwords, setting_for

Changes = list[dict[str, str | None]]
"""What an entry did to the variables of its job, of each caller in turn, and of the run. None unsets."""


class Recollection(NamedTuple):
    result: Result
    changes: Changes
    lacking_variables: tuple[str, ...] = ()
    lacking_fields: tuple[str, ...] = ()
    """Of the result's rows, where they are null."""
    memory: Memory | None = None
    """What the entry keeps for its next run. Passwords in it are lost."""

    @property
    def is_whole(self) -> bool:
        return not self.lacking_variables and not self.lacking_fields

    def fits(self, again: Result) -> bool:
        """Whether a second run of the entry has given the same, but for the passwords."""
        first = self.result.rows.settled().unshared()
        second = again.rows.settled().unshared()
        if (self.result.ok, len(first), first.fields.names) != (again.ok, len(second), second.fields.names):
            return False
        pairs = zip(first.columns, second.columns, strict=True)
        return all(old.field.name in self.lacking_fields or old.values.equals(new.values) for old, new in pairs)


@dataclass(frozen=True)
class Note:
    state: dict[str, Any]
    """Stored as JSON."""
    frame: pl.DataFrame | None = None
    """The result rows, if the entry changed them."""

    @classmethod
    def of(cls, entry: str, previous: Result, finished: Recollection) -> Self:
        result = finished.result
        frame = None
        state: dict[str, Any] = {"ok": result.ok, "errors": result.errors, "exit_status": result.exit_status}
        state |= {"entry": entry, "counts": dataclasses.asdict(result.counts), "variables": finished.changes}
        if finished.memory:
            state["memory"] = vars(finished.memory)
        if result.files is not previous.files:
            state["files"] = [
                [url, file.kind.value, file.parent, file.origin, file.comment] for url, file in result.files.items()
            ]
        if result.rows is not previous.rows:
            batch = result.rows.settled()
            state |= {"height": len(batch), "fields": [_described(field) for field in batch.fields]}
            frame = batch.unshared().frame
        return cls(state, frame)

    @classmethod
    def stored(cls, state: dict[str, Any], rows: bytes, version: int) -> Self:
        if version == 1:  # it kept these in the form that they have in Kettle's files
            state["variables"] = [
                {name: decrypt(value) if value and names_a_password(name) else value for name, value in each.items()}
                for each in state["variables"]
            ]
        return cls(state, pl.read_ipc(rows) if state.get("fields") else None)

    def rows(self) -> memoryview:
        content = io.BytesIO()
        if self.frame is not None:
            self.frame.write_ipc(content, compression="lz4")
        return content.getbuffer()

    @property
    def is_whole(self) -> bool:
        return not any(self.state.get("withheld_variables", ())) and not self.state.get("withheld_fields")

    def without(self, passwords: Passwords) -> "Note":
        """Of a variable or field that holds a password, only the name stays."""
        state = self.state.copy()
        frame = self.frame
        changes = state["variables"]
        found = [[name for name, value in each.items() if passwords.in_variable(name, value)] for each in changes]
        if any(found):
            earlier = state.get("withheld_variables") or [[] for _ in changes]
            state["withheld_variables"] = [old + new for old, new in zip(earlier, found, strict=True)]
            state["variables"] = [
                {name: value for name, value in each.items() if name not in names}
                for each, names in zip(changes, found, strict=True)
            ]
        if "memory" in state:
            state["memory"] = {
                part: {name: value for name, value in each.items() if not passwords.in_variable(name, value)}
                for part, each in state["memory"].items()
            }
        if "files" in state:
            state["files"] = [[without_passwords(url), *rest] for url, *rest in state["files"]]
        if frame is not None:
            for field, values in zip(state["fields"], frame.get_columns(), strict=False):
                if passwords.in_column(field["name"], Type(field["type"]), values):
                    state["withheld_fields"] = [*state.get("withheld_fields", ()), field["name"]]
                    frame = frame.with_columns(values.clear(len(values)))
        return Note(state, frame)

    def lacking_variables(self) -> tuple[str, ...]:
        """Those that were withheld, and that no setting supplies."""
        names = {name for each in self.state.get("withheld_variables", ()) for name in each}
        return tuple(name for name in sorted(names) if not system.setting(setting_for(name)))

    def recollection(self, previous: Result, passwords: Passwords, variables: Variables) -> Recollection:
        state = self.state
        result = previous.but(
            **{key: state[key] for key in ("ok", "errors", "exit_status")}, counts=Counts(**state["counts"])
        )
        if "files" in state:
            files = (
                ResultFile(storage.locate(passwords.restored(url, variables)), FileKind(kind), *rest)
                for url, kind, *rest in state["files"]
            )
            result = result.but(files={}).with_files(*files)
        if "fields" in state:
            fields = Fields(map(_field, state["fields"]))
            rows = Batch(fields, self.frame) if fields and self.frame is not None else Batch.of([], state["height"])
            result = result.but(rows=rows)
        changes = [each.copy() for each in state["variables"]]
        for each, names in zip(changes, state.get("withheld_variables", ()), strict=False):
            each |= {name: value for name in names if (value := system.setting(setting_for(name)))}
        memory = Memory(**{part: Variables(each) for part, each in state.get("memory", {}).items()})
        return Recollection(result, changes, self.lacking_variables(), tuple(state.get("withheld_fields", ())), memory)


def _field(described: dict[str, Any]) -> Field:
    enums: dict[str, Any] = {"type": Type(described["type"]), "trim": Trim(described["trim"])}
    return Field(**described | enums)


def _described(field: Field) -> dict[str, object]:
    values = dataclasses.asdict(field.but(source=None))
    return {name: value.value if isinstance(value, Enum) else value for name, value in values.items()}
