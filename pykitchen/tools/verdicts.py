"""Whether a job will run, judged over its whole call tree."""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from typing import NamedTuple

from pykitchen.core.errors import KettleError, NotInstalled, Unsupported
from pykitchen.core.variables import unresolved
from pykitchen.engine.call_tree import Use, Visit
from pykitchen.model.definitions import Definition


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
    for refusal in top.all_refusals():
        part = refusal.part.name if refusal.part else ""
        found.append(
            _of_refusal(refusal.definition, part, refusal.error)._replace(after_failure=refusal.only_after_failure)
        )
    for visit, after_failure in top.reached().items():
        for use in visit.uses:
            found += [reason._replace(after_failure=after_failure or use.after_failure) for reason in _doubts(use)]
    distinct: dict[str, Reason] = {}
    for reason in sorted(found, key=lambda reason: (reason.after_failure, -reason.verdict.rank)):
        distinct.setdefault(str(reason), reason)
    return Judgement(list(distinct.values()))


def _of_refusal(definition: Definition, part: str, error: Unsupported) -> Reason:
    if isinstance(error, NotInstalled):
        return Reason(Verdict.NEEDS, str(definition.file), part, str(error), error.need)
    return Reason(Verdict.REFUSED, str(definition.file), part, str(error))


def _doubts(use: Use) -> Iterator[Reason]:
    """What a run only finds when it gets there."""
    file = str(use.definition.file)
    for why in use.unfollowed:
        yield Reason(Verdict.UNKNOWN, file, use.part.name, why)
    if use.fault:
        with suppress(KettleError):
            connection = use.definition.connection(use.part.node.get("connection"), use.variables)
            if connection.access.upper() == "JNDI" and not unresolved(connection.database):
                need = f"the JNDI name {connection.database}"
                yield Reason(Verdict.NEEDS, file, use.part.name, str(use.fault), need)
