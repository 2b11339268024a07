"""What an entry that has not succeeded has left behind, and would write a second time if it ran again."""

from collections.abc import Callable, Container, Iterable, Iterator
from functools import partial
from typing import Any

from pykitchen.db.ledger import Ledger
from pykitchen.engine.effects import UNKNOWN, Effects, TableName
from pykitchen.engine.execution import Execution
from pykitchen.engine.flow import Flow
from pykitchen.engine.plan import Planned, plan_of
from pykitchen.model.definitions import Job, Part, Transformation


class Leftovers:
    """Those of one run of an entry, and of all that it calls. Each is a phrase, such as `the table [orders]`."""

    def __init__(self, save: Callable[[set[str]], object], guard: Callable[[Callable[[], None]], None]) -> None:
        """`save` is told each change. A step's thread comes in through `guard`."""
        self._save = save
        self._guard = guard
        self._saved: set[str] = set()
        self._certain: set[str] = set()
        self._announced: dict[tuple[str, Part], set[str]] = {}
        """By run id and step or entry, while it runs."""

    def watch(self, execution: Execution[Any], parts: Iterable[Part]) -> None:
        """Before they start."""
        for part in parts:
            effects = plan_of(execution.definition)[part].as_written
            if not _may_leave(effects):
                continue
            announce = partial(self._announce, execution, part)
            execution.ledgers[part.name] = Ledger(partial(self._guard, announce))
            if effects.appends_to or _may_be_elsewhere(execution):
                announce()

    def settle(self, execution: Execution[Any], parts: Iterable[Part], ok: bool) -> None:
        """Once they have ended, it is known what they have really kept."""
        for part in parts:
            ledger = execution.ledgers.pop(part.name, None)
            announced = self._announced.pop((execution.id, part), None)
            if announced and ledger and not ok and not _may_be_elsewhere(execution):
                self._certain |= _kept(execution, part, ledger)
            elif announced:
                self._certain |= announced
        self._update()

    def add_unseen(self, execution: Execution[Any]) -> None:
        """For one that runs in another process."""
        definition = execution.definition
        if isinstance(definition, Transformation):
            for step in definition.steps:
                self._certain |= _targets(execution, step)
        if isinstance(definition, Job) or any(plan_of(definition)[step].as_written.calls for step in definition.steps):
            self._certain.add(f"what [{definition.name}] writes on another machine")
        self._update()

    def clear(self) -> None:
        self._certain.clear()
        self._announced.clear()
        self._update()

    def _announce(self, execution: Execution[Any], part: Part) -> None:
        self._announced[execution.id, part] = _targets(execution, part)
        self._update()

    def _update(self) -> None:
        present = self._certain.union(*self._announced.values())
        if present != self._saved:
            self._save(present)
            self._saved = present


def guessed(transformation: Transformation, busy: Container[str] | None) -> list[str]:
    """For a run that noted none: what its steps write, or those that are known to have been `busy`."""
    found: set[str] = set()
    for step in transformation.steps:
        effects = plan_of(transformation)[step].as_written
        if busy is None or step.name in busy:
            found.update(_appended(step, effects))
            if not effects.idempotent and not transformation.header.flag("unique_connections"):
                found.update(_named(step, table) for table in effects.writes_tables)
    return sorted(found)


def _may_leave(effects: Effects) -> bool:
    adds_rows = effects.writes_tables and not effects.idempotent
    return bool(adds_rows or effects.statements or effects.appends_to)


def _may_be_elsewhere(execution: Execution[Any]) -> bool:
    """A cluster may place steps on its workers, whose sessions keep no ledger here."""
    return isinstance(execution, Flow) and execution.run.cluster is not None


def _effects(execution: Execution[Any], part: Part) -> Effects:
    """A setting that cannot be loaded with the file's variables may yet be with the step's."""
    planned: Planned = plan_of(execution.definition)[part]
    effects = planned.effects(execution.variables)
    return planned.as_written if effects.anything else effects


def _targets(execution: Execution[Any], part: Part) -> set[str]:
    """All that it may leave."""
    effects = _effects(execution, part)
    found = {*_tables(execution, part, effects), *_appended(part, effects)}
    for sql in effects.statements:
        found |= {f"what the SQL of [{part.name}] writes"} if sql.text == UNKNOWN else _by_script(sql.text)
    return found


def _kept(execution: Execution[Any], part: Part, ledger: Ledger) -> set[str]:
    """What it has left, now that it has failed or been stopped."""
    effects = _effects(execution, part)
    had_rows = isinstance(execution, Flow) and any(copy.counts.read for copy in execution.copies_of(part.name))
    found = set(_appended(part, effects)) if had_rows else set()
    if not ledger.has_kept:
        return found
    if ledger.statements:
        return found | _by_script(";\n".join(ledger.statements))
    return found | _targets(execution, part) if had_rows or not isinstance(execution, Flow) else found


def _tables(execution: Execution[Any], part: Part, effects: Effects) -> Iterator[str]:
    for table in () if effects.idempotent else effects.writes_tables:
        if not _is_emptied(execution, table.connection, str(table)):
            yield _named(part, table)


def _named(part: Part, table: TableName) -> str:
    return f"the tables of [{part.name}]" if table.name == UNKNOWN else f"the table [{table}]"


def _appended(part: Part, effects: Effects) -> Iterator[str]:
    for name in effects.appends_to:
        yield f"the files of [{part.name}]" if name == UNKNOWN else f"[{name}], which [{part.name}] appends to"


def _by_script(script: str) -> set[str]:
    from pykitchen.db import repetition

    found = repetition.of_script(script)
    return {f"the table [{table}]" for table in found.doubled} | {f"what [{name}] writes" for name in found.programs}


def _is_emptied(execution: Execution[Any], connection: str, table: str) -> bool:
    """By the script of a step in the same transformation that has no input, and so runs before any row moves."""
    from pykitchen.db import repetition

    if not isinstance(execution, Flow):
        return False
    for step, sources in execution.plan.sources.items():
        if not sources and execution.plan[step].as_written.statements:
            for sql in _effects(execution, step).statements:
                if sql.connection == connection and repetition.plain(table) in repetition.of_script(sql.text).emptied:
                    return True
    return False
