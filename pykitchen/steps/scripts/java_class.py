"""User defined Java class: run the user's class on the JVM. `scripting/jvm/kettle/Run.java` is the other side."""

import functools
from collections.abc import Iterator
from enum import Enum

from pykitchen.api import (
    Ahead,
    Batch,
    Effects,
    Failure,
    Field,
    FileKind,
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
from pykitchen.jvm.columns import line
from pykitchen.scripting import reach
from pykitchen.scripting.jvm import sources, stand_ins
from pykitchen.scripting.jvm.host import Host
from pykitchen.storage import locate

_REASON = Field("message"), Field("field"), Field("code"), Field("count", Type.INTEGER)
"""The cells that follow a rejected row."""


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
    stored_as = {
        f"{side}_steps/{side}_step/step_{part}": f"{side}_step_{part}"
        for side in ("info", "target")
        for part in ("tag", "name", "description")
    }

    def validate(self) -> None:
        sources.check(*(each.body for each in self.classes))


class JavaClass(Step[Settings]):
    error_code = ""
    host: Host
    packed: Ahead[bytes]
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
        make_run = functools.partial(stand_ins.named("Run"), stand_ins.loader_of(files, self.stop))
        open_session = functools.partial(self.context.session, database="", with_copies=False, natively=False)
        self.host = Host(make_run, self, self.context, open_session, "".join(files.values()))
        self.input = functools.cache(self.read)
        self.packed = Ahead(self.copy, self.host.rows.written)
        self.host.send(self._introduction(main))
        self.early = list(self._serve())

    def _introduction(self, main: str) -> bytes:
        """What the other side must know before it makes the class."""
        settings = self.settings
        about = line(
            main,
            self.name,
            self.copy.number,
            self.copy.count,
            int(self.log.level),
            self.batch_rows,
            settings.clears,
            self.copy.has_error_hop,
        )
        added = [Field(each.name, each.type, each.length, each.precision) for each in settings.fields]
        lines = [about, self.host.rows.layout(added)]
        lines += [line("parameter", each.key, each.value) for each in settings.parameters if each.value]
        lines += [line("info", each.key, each.value) for each in settings.infos if each.value]
        lines += [line("target", each.key, each.value) for each in settings.targets if each.value]
        lines += [line("property", name, value) for name, value in self.context.properties.items() if name]
        return b"".join(lines)

    def run(self) -> Iterator[Output]:
        yield from self.early
        self.host.send()
        yield from self._serve()

    def _serve(self) -> Iterator[Output]:
        """Until the class is initialised, and then until it is done."""
        while True:
            message, body = self.host.receive()
            match message:
                case ["rows", target]:
                    batch = self.host.rows.read(body)
                    yield Routed(target, batch) if target else batch
                case ["rejects", _]:
                    yield self._rejected(body)
                case ["read", step]:
                    following: Batch | None = next(self.input(step), None)
                    self.host.send(line(None) if following is None else self.packed(following))
                case ["count", counter, change]:
                    setattr(self.counts, counter, getattr(self.counts, counter) + int(change))
                case ["result file", url, kind, comment]:
                    self.add_result_file(locate(url), FileKind(kind), comment or "")
                case ["ready"]:
                    return
                case ["failed", reason]:
                    raise KettleError(reason)
                case ["done", errors, stopped]:
                    self._end(int(errors), stopped == "true")
                    return

    def _rejected(self, body: bytes) -> Rejected:
        rows = self.host.rows.read(body, _REASON)
        width = len(rows.fields) - len(_REASON)
        failures = []
        for row, (text, field, code, count) in enumerate(rows.frame[:, width:].rows()):
            failures.append(Failure(row, text or "", field, code, count))
        return Rejected(rows.select(range(width)), failures)

    def _end(self, errors: int, stopped: bool) -> None:
        if errors:
            raise KettleError(f"The class called setErrors({errors})")
        if stopped:
            self.context.halt()
