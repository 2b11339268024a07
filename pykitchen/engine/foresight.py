"""What can be told of a job's variables before it runs, as its entries set them along the hops."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from pykitchen.engine.effects import Assigned, at_run_time
from pykitchen.engine.namespaces import Scope
from pykitchen.model.definitions import Job, Part

Changes = dict[str, str]
"""The variables that earlier entries have set."""

_IN_CALLER = {Scope.PARENT: Scope.CURRENT, Scope.GRANDPARENT: Scope.PARENT}


def along_hops(job: Job, examine: Callable[[Part, Changes], Sequence[Assigned]]) -> None:
    """Examine each entry, and again whenever another way leads to it with other values. It tells what it sets."""
    if job.start is None:
        return
    before: dict[Part, Changes] = {job.start: {}}
    pending = [job.start]
    while pending:
        entry = pending.pop(0)
        after = before[entry] | {each.name: each.value for each in examine(entry, before[entry])}
        for target, _ in job.hops[entry]:
            changes = _either(before[target], after) if target in before else after
            if before.get(target) != changes:
                before[target] = changes
                if target not in pending:
                    pending.append(target)


def _either(one: Changes, other: Changes) -> Changes:
    """Where two ways meet, a value is known if it is the same on both."""
    return {
        name: value if one.get(name) == other.get(name) else at_run_time(name) for name, value in (one | other).items()
    }


def for_caller(assignments: Iterable[Assigned]) -> Iterator[Assigned]:
    """Those of a file's assignments that reach its caller. Of two values for a name, either may be the last."""
    found: dict[tuple[str, Scope], str] = {}
    for name, value, scope in assignments:
        if scope != Scope.CURRENT:
            key = (name, _IN_CALLER.get(scope, scope))
            found[key] = value if found.get(key, value) == value else at_run_time(name)
    return (Assigned(name, value, scope) for (name, scope), value in found.items())
