"""What compare has found, as plain values for its reports."""

from dataclasses import dataclass, field
from enum import Enum

from pykitchen.tools.compare.surplus import Pair


class Kind(Enum):
    EXIT_CODE = "exit code"
    TABLE = "table"
    FILE = "file"
    MAIL = "mail"


class Status(Enum):
    DIFFERENT = "different"
    NOT_COMPARABLE = "not comparable"
    SAME = "same"


class Verdict(Enum):
    SAME = "same"
    DIFFERENT = "different"
    UNPROVEN = "unproven"
    """Nothing differs, but the job did not do all its work on the copies."""
    REFUSED = "refused"


@dataclass(frozen=True)
class Cause:
    file: str
    step: str
    how: str
    on_purpose: str = ""
    """The deliberate difference from Kettle that the step has met."""


@dataclass
class Finding:
    kind: Kind
    name: str
    status: Status
    summary: str = ""
    kettle_rows: int | None = None
    pykitchen_rows: int | None = None
    only_kettle: int = 0
    only_pykitchen: int = 0
    is_rearranged: bool = False
    """It has Kettle's values, but on other rows or in another order."""
    not_comparable: dict[str, str] = field(default_factory=dict)
    """By column, what differs between Kettle's own runs. The key is empty for the order of a file's lines."""
    columns: list[str] = field(default_factory=list)
    examples: list[Pair] = field(default_factory=list)
    cause: Cause | None = None


@dataclass
class Run:
    exit_code: int | None
    """None if it was ended for taking too long."""
    seconds: float
    first_error: str = ""


@dataclass
class Comparison:
    """Of one job."""

    job: str
    verdict: Verdict
    reason: str = ""
    parameters: dict[str, str] = field(default_factory=dict)
    sandboxed: bool = False
    kettle: list[Run] = field(default_factory=list)
    pykitchen: Run | None = None
    findings: list[Finding] = field(default_factory=list)
    unchanged_tables: int = 0
    """Those that no run has changed, which are not listed."""
    notes: list[str] = field(default_factory=list)

    def with_status(self, status: Status) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == status]
