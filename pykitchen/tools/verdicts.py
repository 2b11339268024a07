"""Whether a job will run, judged over its whole call tree."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from pykitchen.core.errors import NotInstalled, Unsupported
from pykitchen.core.variables import unresolved
from pykitchen.db.errors import UnknownJndiName
from pykitchen.engine.call_tree import Use, Visit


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
        if missing := _missing_jndi_name(use):
            reasons.append(Reason(Verdict.NEEDS, file, name, str(use.fault), f"the JNDI name {missing}"))
        yield from (reason._replace(after_failure=use.after_failure) for reason in reasons)


def _of_refusal(file: str, part: str, error: Unsupported) -> Reason:
    if isinstance(error, NotInstalled):
        return Reason(Verdict.NEEDS, file, part, str(error), error.need)
    return Reason(Verdict.REFUSED, file, part, str(error))


def _missing_jndi_name(use: Use) -> str:
    """A run only fails when it gets there, since an earlier entry may yet write `jdbc.properties`."""
    return use.fault.name if isinstance(use.fault, UnknownJndiName) and not unresolved(use.fault.name) else ""
