"""Modified JavaScript value: run a script for each row.

>>> script = {"jsScript": {"jsScript_type": 0, "jsScript_script": "var greeting = 'Hello, ' + name;"}}
>>> greeting = step("ScriptValueMod", compatible=False, jsScripts=script, fields=fields("greeting:String"))
>>> show(grid("name", ["Ann"]), greeting)
name | greeting
Ann | Hello, Ann
"""

from collections.abc import Iterator, Mapping
from enum import Enum

from pykitchen.api import (
    UNKNOWN,
    Batch,
    Effects,
    Field,
    Fields,
    KettleError,
    Operator,
    Output,
    Rejected,
    Tags,
    Type,
    tag,
)
from pykitchen.scripting import reach
from pykitchen.scripting.javascript import availability
from pykitchen.scripting.javascript.rows import Ending, Outcome, Plan, RowScripts, Script
from pykitchen.scripting.javascript.scope import open_scope


class Role(Enum):
    MAIN = "0"
    START = "1"
    END = "2"
    OTHER = "-1"

    @classmethod
    def _missing_(cls, value: object) -> "Role":
        return cls.OTHER


class Tab(Tags):
    role: Role = tag("jsScript_type", "0 runs for each row, 1 at the start, 2 at the end, -1 when loaded.")
    name: str = tag("jsScript_name", "The name for `LoadScriptFromTab`.", inject="SCRIPT_NAME")
    text: str = tag("jsScript_script", "The script.", inject="SCRIPT")


class Result(Tags):
    name: str = tag("name", "The script's variable.", inject="FIELD_NAME")
    rename: str = tag("rename", "The field's name, if it is not the variable's.", inject="FIELD_RENAME_TO")
    type: Type = tag("type", "The field's type.", inject="FIELD_TYPE")
    length: int = tag("length", "Its length.", default=-1, inject="FIELD_LENGTH")
    precision: int = tag("precision", "Its precision.", default=-1, inject="FIELD_PRECISION")
    replaces: bool = tag("replace", "It takes the place of the field of either name.", inject="FIELD_REPLACE")


class Settings(Tags):
    tabs: tuple[Tab, ...] = tag("jsScripts/jsScript", "The scripts.")
    only_script: str = tag("script", "The script, in old files.")
    compatible: bool = tag("compatible", "Fields are `Value` objects.", default=True, inject="COMPATIBILITY_MODE")
    results: tuple[Result, ...] = tag("fields/field", "The variables that become fields.")
    level: str = tag("optimizationLevel", "Rhino's; it changes nothing here.", inject="OPTIMIZATION_LEVEL")

    @property
    def scripts(self) -> tuple[Tab, ...]:
        if self.only_script:
            return (Tab(role=Role.MAIN, name="ScriptValue", text=self.only_script),)
        return self.tabs

    def script(self, role: Role) -> Script | None:
        return next((Script(tab.name, tab.text) for tab in reversed(self.scripts) if tab.role == role), None)

    @property
    def running(self) -> list[str]:
        """The texts of the tabs that can run."""
        scripts = [self.script(role) for role in (Role.MAIN, Role.START, Role.END)]
        running = [script.text for script in scripts if script]
        loading = [text for text in running if "LoadScriptFromTab" in text]
        loaded = [tab.text for tab in self.scripts if any(tab.name in text for text in loading)]
        return running + loaded

    def validate(self) -> None:
        availability.check(*self.running)


class _Aborted(Exception):
    pass


class JavaScript(Operator[Settings]):
    error_code = "SCR-001"
    adds_any_size = True
    plan: Plan
    scripts: RowScripts | None = None
    added: Mapping[str, int] = {}
    """What the script has added to the line counters."""

    @staticmethod
    def effects(settings: Settings) -> Effects:
        scripts = [tab.text for tab in settings.scripts]
        return Effects(
            anything=reach.javascript_may_write(*scripts),
            reads_files=[UNKNOWN],
            sets_variables=reach.variables_set(*scripts),
            varies=True,
        )

    def bind(self, fields: Fields) -> None:
        settings = self.settings
        output = list(fields)
        variables = {}
        for result in settings.results:
            if not result.name:
                raise KettleError("A row of the fields has no name")
            if result.replaces:
                by_new_name = result.rename and fields.find(result.name) is None
                at = fields.position(result.rename if by_new_name else result.name)
                output[at] = _retyped(fields[at], result.type)
            else:
                at = len(output)
                output.append(Field(result.rename or result.name, result.type))
            output[at] = output[at].but(length=result.length, precision=result.precision)
            variables[at] = result.name
        main = settings.script(Role.MAIN) or Script("", "")
        start = settings.script(Role.START)
        end = settings.script(Role.END)
        tabs = [Script(tab.name, tab.text) for tab in settings.scripts]
        with_jvm = availability.needs_jvm(*settings.running)
        self.plan = Plan(main, start, end, tabs, settings.compatible, fields, Fields.of(output), variables, with_jvm)

    def process(self, batch: Batch) -> Iterator[Output]:
        if not len(batch):
            yield Batch.nulls(self.plan.output)
            return
        self.scripts = self.scripts or RowScripts(
            self.plan,
            open_scope(self, self.context, self.settings.running),
            name=self.context.definition.name,
            copy=self.copy.number,
            batchRows=self.batch_rows,
            hasErrorHop=self.copy.has_error_hop,
        )
        for outcome in self.scripts.run(batch):
            yield outcome.rows
            if outcome.failures:
                yield Rejected(batch, outcome.failures)
        self._obey(outcome)

    def finish(self) -> Iterator[Output]:
        if not (self.scripts and self.plan.end):
            return
        for outcome in self.scripts.end():
            yield outcome.rows
            if outcome.failures:
                raise KettleError(outcome.failures[0].message)
            self._obey(outcome)

    def run(self) -> Iterator[Output]:
        """After an abort, the steps behind this one finish with the rows that they have got."""
        try:
            yield from super().run()
        except _Aborted:
            self.context.halt()

    def _obey(self, outcome: Outcome) -> None:
        for counter, total in outcome.added.items():
            setattr(self.counts, counter, getattr(self.counts, counter) + total - self.added.get(counter, 0))
        self.added = outcome.added
        if outcome.ending == Ending.ERROR:
            raise KettleError("The script set trans_Status to ERROR_TRANSFORMATION")
        if outcome.errors:
            raise KettleError("The script called setErrors")
        if outcome.ending == Ending.ABORT:
            raise _Aborted


def _retyped(field: Field, kind: Type) -> Field:
    """It keeps its mask, unless that is of a type that cannot be read by it."""
    keeps_mask = not ((field.type.is_numeric and kind.is_temporal) or (field.type.is_temporal and kind.is_numeric))
    return field.but(type=kind, lazy=False, sql_type=None, mask=field.mask if keeps_mask else Field("", kind).mask)
