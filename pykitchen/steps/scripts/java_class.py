"""User defined Java class: run the user's class on a JVM. `scripting/jvm/kettle/Run.java` is the other side."""

import functools
from collections.abc import Iterator
from enum import Enum
from typing import Any

from pykitchen.api import (
    Batch,
    Effects,
    Failure,
    Field,
    Info,
    KettleError,
    Output,
    Rejected,
    Routed,
    Step,
    Tags,
    Target,
    Type,
    tag,
)
from pykitchen.core.log import Level, console
from pykitchen.scripting import reach
from pykitchen.scripting.jvm import jdk, sources, wire
from pykitchen.scripting.jvm.machine import Machine, machine


class Kind(Enum):
    HELPER = "NORMAL_CLASS"
    MAIN = "TRANSFORM_CLASS"


class Class(Tags):
    kind: Kind = tag("class_type", "The main class has `processRow`.")
    name: str = tag("class_name", "Its name.", inject="CLASS_NAME")
    body: str = tag("class_source", "Its imports and members.", inject="CLASS_SOURCE")


class Added(Tags):
    name: str = tag("field_name", "The field.", inject="FIELD_NAME")
    type: Type = tag("field_type", "Its type.", inject="FIELD_TYPE")
    length: int = tag("field_length", "Its length.", default=-1, inject="FIELD_LENGTH")
    precision: int = tag("field_precision", "Its precision.", default=-1, inject="FIELD_PRECISION")


class Parameter(Tags):
    key: str = tag("parameter_tag", "The name for `getParameter`.", inject="TAG")
    value: str = tag("parameter_value", "Its value; variables are replaced when it is read.", inject="VALUE")
    description: str = tag("parameter_description", "For people.", inject="DESCRIPTION")


class InfoStep(Tags):
    key: str = tag("step_tag", "The name for `findInfoRowSet`.", inject="INFO_TAG")
    value: Info = tag("step_name", "The step.", inject="INFO_STEP_NAME")
    description: str = tag("step_description", "For people.", inject="INFO_DESCRIPTION")


class TargetStep(Tags):
    key: str = tag("step_tag", "The name for `findTargetRowSet`.", inject="TARGET_TAG")
    value: Target = tag("step_name", "The step.", inject="TARGET_STEP_NAME")
    description: str = tag("step_description", "For people.", inject="TARGET_DESCRIPTION")


class Settings(Tags):
    classes: tuple[Class, ...] = tag("definitions/definition", "The classes.")
    fields: tuple[Added, ...] = tag("fields/field", "The fields that the step adds.")
    clears: bool = tag("clear_result_fields", "They are the only ones.", default=True, inject="CLEAR_RESULT_FIELDS")
    parameters: tuple[Parameter, ...] = tag("usage_parameters/usage_parameter", "Values for the class.")
    infos: tuple[InfoStep, ...] = tag("info_steps/info_step", "Steps that it reads apart from the main input.")
    targets: tuple[TargetStep, ...] = tag("target_steps/target_step", "Steps that it routes rows to.")

    def validate(self) -> None:
        sources.check(*(each.body for each in self.classes))


class JavaClass(Step[Settings]):
    error_code = ""
    jvm: Machine
    early: list[Output]
    """The rows that the class gave while it was initialised."""

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(anything=True, sets_variables=reach.variables_set(*settings.find(str)))

    def start(self) -> None:
        settings = self.settings
        main = max((each.name for each in settings.classes if each.kind == Kind.MAIN), default=None)
        if not main or not all(each.name.isidentifier() for each in settings.classes):
            raise KettleError("The step needs a main class, and each class a name of letters and digits")
        files = {
            each.name: sources.java_file(each.name, each.body, each.kind == Kind.MAIN) for each in settings.classes
        }
        self.jvm = self.resources.enter_context(machine(jdk.compiled(files, self.stop), self.stop))
        self.rows = wire.Rows()
        self.input = functools.cache(self.read)
        self.parts: list[Any] = [self, *self.context.lineage()]
        """What the class can reach, by depth: the step, its transformation, and the callers of that."""
        self.jvm.send(self._introduction(main))
        self.early = list(self._serve())

    def _introduction(self, main: str) -> bytes:
        """What the other side must know before it makes the class."""
        settings = self.settings
        about = wire.line(
            main,
            self.name,
            self.copy.number,
            int(self.log.level),
            self.batch_rows,
            settings.clears,
            self.copy.has_error_hop,
            len(settings.fields),
        )
        added = self.rows.layout(Field(each.name, each.type, each.length, each.precision) for each in settings.fields)
        lines = [about, added]
        lines += [wire.line("parameter", each.key, each.value) for each in settings.parameters if each.value]
        lines += [wire.line("info", each.key, each.value) for each in settings.infos if each.value]
        lines += [wire.line("target", each.key, each.value) for each in settings.targets if each.value]
        lines += [wire.line("property", name, value) for name, value in self.context.properties.items() if name]
        return b"".join(lines)

    def run(self) -> Iterator[Output]:
        yield from self.early
        self.jvm.send(wire.line("go"))
        yield from self._serve()

    def _serve(self) -> Iterator[Output]:
        """Until the class is initialised, and then until it is done."""
        while True:
            head, _, body = self.jvm.receive().partition(b"\n")
            message: list[Any] = wire.cells(head)
            match message:
                case ["rows", target, width]:
                    batch = self.rows.read(body, int(width))[0]
                    yield Routed(target, batch) if target else batch
                case ["rejects", _, width]:
                    yield self._rejected(body, int(width))
                case ["read", step]:
                    following: Batch | None = next(self.input(step), None)
                    self.jvm.send(wire.line(None) if following is None else self.rows.written(following))
                case ["ready"]:
                    return
                case ["failed", reason]:
                    raise KettleError(reason)
                case ["done", errors, stopped]:
                    self._end(int(errors), stopped == "true")
                    return
                case _:
                    self._answer(message)

    def _rejected(self, body: bytes, width: int) -> Rejected:
        batch, reasons = self.rows.read(body, width, 4)
        failures = []
        for row, (text, field, code, count) in enumerate(reasons.rows()):
            failures.append(Failure(row, text or "", field, code, int(count)))
        return Rejected(batch, failures)

    def _end(self, errors: int, stopped: bool) -> None:
        self.jvm.is_clean = True
        if errors:
            raise KettleError(f"The class called setErrors({errors})")
        if stopped:
            self.context.halt()

    def _answer(self, message: list[Any]) -> None:
        match message:
            case ["print", level, text]:
                console(text, Level[level])
            case ["count", counter]:
                setattr(self.counts, counter, getattr(self.counts, counter) + 1)
            case ["log", depth, level, text]:
                self.parts[int(depth)].log.write(Level(int(level)), text)
            case ["set", depth, name, None]:
                self.parts[int(depth)].variables.pop(name, None)
            case ["set", depth, name, value]:
                self.parts[int(depth)].variables[name] = value
            case ["variable", depth, name]:
                self.jvm.send(wire.line(self.parts[int(depth)].variables.get(name)))
            case ["expand", depth, text]:
                self.jvm.send(wire.line(self.parts[int(depth)].variables.expand(text)))
            case ["names", depth]:
                self.jvm.send(wire.line(*self.parts[int(depth)].variables))
            case ["name", depth, _]:
                self.jvm.send(wire.line(self.parts[int(depth)].definition.name))
            case ["kind", depth, _]:
                caller = self.parts[int(depth) + 1 :]
                self.jvm.send(wire.line(caller[0].definition.kind if caller else None))
