"""Whether a job will run, judged over its whole call tree."""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from typing import NamedTuple

from pykitchen import storage
from pykitchen.core.errors import KettleError, NotInstalled, Unsupported
from pykitchen.core.variables import unresolved
from pykitchen.db.errors import UnknownJndiName
from pykitchen.engine.call_tree import Use, Visit
from pykitchen.storage import path_map


class Verdict(Enum):
    """From the best to the worst."""

    RUNS = "runs"
    UNKNOWN = "unknown"
    NEEDS = "needs"
    REFUSED = "refused"

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)

    @property
    def fails(self) -> bool:
        return self in (Verdict.NEEDS, Verdict.REFUSED)


class Reason(NamedTuple):
    verdict: Verdict
    file: str
    part: str
    """The step or entry; empty for the file as a whole."""
    message: str
    need: str = ""
    """What to install, in a few words."""
    after_failure: bool = False
    """Only a failure hop leads to it. A run starts all the same, so it does not count for the verdict."""

    def __str__(self) -> str:
        return f"{self.file} [{self.part}]: {self.message}" if self.part else f"{self.file}: {self.message}"


class Judgement(NamedTuple):
    reasons: list[Reason]
    """The gravest first."""

    @property
    def verdict(self) -> Verdict:
        return next((reason.verdict for reason in self.reasons if not reason.after_failure), Verdict.RUNS)

    @property
    def needs(self) -> list[str]:
        return list(dict.fromkeys(reason.need for reason in self.reasons if reason.need and not reason.after_failure))


def judge(top: Visit) -> Judgement:
    found = []
    for visit, after_failure in top.reached().items():
        found += [
            reason._replace(after_failure=after_failure or reason.after_failure) for reason in _own_reasons(visit)
        ]
    distinct: dict[str, Reason] = {}
    for reason in sorted(found, key=lambda reason: (reason.after_failure, -reason.verdict.rank)):
        distinct.setdefault(str(reason), reason)
    return Judgement(list(distinct.values()))


def _own_reasons(visit: Visit) -> Iterator[Reason]:
    file = str(visit.definition.file)
    yield from (_of_refusal(file, "", error) for error in visit.refusals)
    for use in visit.uses:
        name = use.part.name
        reasons = [_of_refusal(file, name, error) for error in use.refusals]
        reasons += [Reason(Verdict.UNKNOWN, file, name, str(why)) for why in use.unfollowed]
        reasons += _failures(use)
        yield from (reason._replace(after_failure=use.after_failure) for reason in reasons)


def _of_refusal(file: str, part: str, error: Unsupported) -> Reason:
    if isinstance(error, NotInstalled):
        return Reason(Verdict.NEEDS, file, part, str(error), error.need)
    return Reason(Verdict.REFUSED, file, part, str(error))


def _failures(use: Use) -> Iterator[Reason]:
    """What a run is not refused for, but fails on when it gets there."""
    where = str(use.definition.file), use.part.name
    if use.fault and not unresolved(str(use.fault)):
        if isinstance(use.fault, UnknownJndiName):
            yield Reason(Verdict.NEEDS, *where, str(use.fault), f"the JNDI name {use.fault.name}")
        else:
            yield Reason(Verdict.RUNS, *where, f"It will fail here, as in Kettle. {use.fault}")
    with suppress(KettleError):  # a variable that never ends
        for name in filter(path_map.windows_root, (*use.effects.reads_files, *use.effects.writes_files)):
            try:
                storage.locate(name)
            except KettleError as error:
                need = f"a place for {path_map.windows_root(name).upper()} in {path_map.SETTING}"
                yield Reason(Verdict.NEEDS, *where, str(error), need)
