"""Follows a file into all that it calls, without running anything.

The refusal before a run, the verdicts of `check`, the choice of an engine and `compare` all read this one walk. It
loads the settings into the plan that a run then uses. A variable whose value only the run will know stays unexpanded.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from pykitchen.core.errors import KettleError, Unsupported, describe
from pykitchen.core.variables import Variables, unresolved
from pykitchen.engine import foresight, preflight
from pykitchen.engine.callees import Caller, InjectedTemplate, for_file_names
from pykitchen.engine.effects import AT_RUN_TIME, UNDECLARED, UNKNOWN, Assigned, Effects, Handing, at_run_time
from pykitchen.engine.execution import MAX_DEPTH, Run
from pykitchen.engine.namespaces import Namespace, Scope, at_top
from pykitchen.engine.plan import plan_of
from pykitchen.model.connection import Connection
from pykitchen.model.definitions import Definition, Job, Part
from pykitchen.model.library import SubFile
from pykitchen.model.tags import ConnectionName, Tags

MOST_VISITS = 5000
"""Calls can multiply from level to level. Past this many, no file is looked at again for other variables."""

_SEES_ALL = Handing(InjectedTemplate, listed=(), passes_all=True)


class UnknownName(KettleError):
    """The name of a file that is called holds a variable without a value."""


@dataclass(eq=False)
class Use:
    """A step or entry that can run, with the variables that it would find."""

    definition: Definition
    part: Part
    variables: Variables
    after_failure: bool
    """Within its file, only a failure hop leads to it."""
    settings: Tags | None = None
    declared: Effects = UNDECLARED
    refusals: list[Unsupported] = field(default_factory=list)
    fault: KettleError | None = None
    """What will fail it when it is reached, as in Kettle."""
    calls: list["Visit"] = field(default_factory=list)
    unfollowed: list[KettleError] = field(default_factory=list)
    """Why a file that it calls cannot be looked at."""
    assigned: list[Assigned] = field(default_factory=list)
    """The variables that it sets, also through the files that it calls."""

    @cached_property
    def effects(self) -> Effects:
        """With the variables in its SQL and its files' names replaced."""
        effects = self.declared.with_sql_expanded(self.variables)
        return effects._replace(
            reads_files=list(map(self.variables.expand, effects.reads_files)),
            writes_files=list(map(self.variables.expand, effects.writes_files)),
        )

    @property
    def connection_names(self) -> list[str]:
        return list(dict.fromkeys(filter(None, self.settings.find(ConnectionName)))) if self.settings else []

    def connection(self, name: str) -> Connection:
        """As it is really made: with shared.xml, JNDI and URLs resolved. Raises `KettleError` if it cannot be."""
        from pykitchen.db import dialects

        return dialects.resolved(self.definition.connection(name, self.variables))


@dataclass(eq=False)
class Visit:
    """A job or transformation with the variables that it starts with. Calls that are alike share one."""

    namespace: Namespace
    refusals: list[Unsupported]
    """Of the file's own settings."""
    uses: list[Use]

    @property
    def definition(self) -> Definition:
        return self.namespace.definition

    def reached(self) -> dict["Visit", bool]:
        """This one and all below it, each with whether only a failure hop leads to it."""
        usual = self._below(failures=False)
        return {visit: visit not in usual for visit in self._below(failures=True)}

    def _below(self, failures: bool) -> dict["Visit", None]:
        found = {self: None}
        pending = [self]
        for visit in pending:
            for use in visit.uses:
                if failures or not use.after_failure:
                    new = dict.fromkeys(called for called in use.calls if called not in found)
                    found |= new
                    pending += new
        return found

    def all_uses(self) -> Iterator[Use]:
        """Of this file and of all below it."""
        for visit in self.reached():
            yield from visit.uses

    def all_refusals(self) -> list[preflight.Refusal]:
        """Each once, however often its file is called."""
        found = []
        for visit, after_failure in self.reached().items():
            found += [preflight.Refusal(visit.definition, None, error, after_failure) for error in visit.refusals]
            for use in visit.uses:
                behind = after_failure or use.after_failure
                found += [preflight.Refusal(visit.definition, use.part, error, behind) for error in use.refusals]
        distinct: dict[str, preflight.Refusal] = {}
        for refusal in sorted(found, key=lambda refusal: refusal.only_after_failure):
            distinct.setdefault(str(refusal), refusal)
        return list(distinct.values())


def walk(definition: Definition, run: Run, parameters: Mapping[str, str] = {}, foresees: bool = True) -> Visit:
    """The tree of a top-level file. Of the `run`, only the library and the properties are read.

    If it `foresees`, it goes by the values that Set variables entries will give. A run does not, since it is not to
    be refused for a file that it may yet rewrite; it judges such a call on reaching it.
    """
    return _Walk(run, foresees).visit(at_top(definition, run.variables, parameters))


class _Walk:
    def __init__(self, run: Run, foresees: bool) -> None:
        self._run = run
        self._foresees = foresees
        self._visits: dict[Definition, dict[object, Visit]] = {}
        self._callers: list[Definition] = []
        self._count = 0

    def visit(self, namespace: Namespace) -> Visit:
        definition = namespace.definition
        earlier = self._visits.setdefault(definition, {})
        key = frozenset(namespace.variables.items()), frozenset(namespace.parameters.items())
        if key in earlier:
            return earlier[key]
        if earlier and self._count >= MOST_VISITS:
            raise KettleError(f"{definition.file} is one of more than {MOST_VISITS} different calls")
        self._count += 1
        self._callers.append(definition)
        try:
            refusals = filter(_is_certain, preflight.file_refusals(definition, namespace.variables))
            earlier[key] = Visit(namespace, list(refusals), self._uses(namespace))
        finally:
            self._callers.pop()
        return earlier[key]

    def _uses(self, namespace: Namespace) -> list[Use]:
        definition = namespace.definition
        live = plan_of(definition).live
        uses: dict[Part, Use] = {}

        def examine(part: Part, changes: foresight.Changes) -> list[Assigned]:
            variables = Variables(namespace.variables | changes) if changes else namespace.variables
            uses[part] = Use(definition, part, variables, live[part])
            self._examine(uses[part], namespace)
            return uses[part].assigned

        if isinstance(definition, Job):
            foresight.along_hops(definition, examine)
        else:
            for step in live:
                examine(step, {})
        return list(uses.values())

    def _examine(self, use: Use, file: Namespace) -> None:
        try:
            loaded = preflight.checked(use.definition, use.part, use.variables)
            use.settings = loaded.settings
            use.declared = loaded.effects
            use.assigned = self._assigned(use)
        except Unsupported as error:
            use.refusals = [error] if _is_certain(error) else []
        except KettleError as error:
            use.fault = error
        except Exception as error:  # one odd step must not end the look at the others
            use.refusals = [Unsupported(f"Its settings cannot be loaded: {describe(error)}")]
        for reference in use.settings.find(SubFile) if use.settings else ():
            try:
                self._follow(use, reference, file)
            except KettleError as error:
                use.unfollowed.append(error)

    def _assigned(self, use: Use) -> list[Assigned]:
        effects = use.declared
        if effects.calls:  # its parameters stay in its own space
            return []
        if effects.assigns is None:
            return [Assigned(name, at_run_time(name), Scope.JVM) for name in effects.sets_variables if name != UNKNOWN]
        assigned = list(effects.assigns(use.variables))
        return assigned if self._foresees else [each._replace(value=at_run_time(each.name)) for each in assigned]

    def _follow(self, use: Use, reference: SubFile, file: Namespace) -> None:
        assert use.settings
        if not isinstance(use.definition, Job):
            reference = type(reference).load(use.part.node, for_file_names(use.variables, file))
        if unresolved(str(reference)):
            raise UnknownName(f"The name [{reference}] is not known before the run")
        called = self._run.library.called(reference.kind, reference)
        use.refusals += use.settings.against(called)
        if called in self._callers or use.declared.calls_elsewhere:
            return
        if len(self._callers) >= MAX_DEPTH:
            raise KettleError(f"{called.file} lies more than {MAX_DEPTH} calls deep")
        handing = use.declared.hands or _SEES_ALL
        caller = Caller(use.variables.copy(), file, self._run.variables, handing.passes_all)
        visit = self.visit(handing.callee(called, caller).namespace(handing.listed))
        use.calls.append(visit)
        use.assigned += foresight.for_caller(each for inner in visit.uses for each in inner.assigned)


def _is_certain(refusal: Unsupported) -> bool:
    return AT_RUN_TIME not in str(refusal)
