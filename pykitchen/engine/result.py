"""What a job, an entry or a transformation hands to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from pykitchen.storage import File
from pykitchen.values.batch import NO_ROWS, Batch


@dataclass(slots=True)
class Counts:
    """Kettle's line counters: I, O, R, W and U, and the two that make up E."""

    input: int = 0
    output: int = 0
    read: int = 0
    written: int = 0
    updated: int = 0
    rejected: int = 0
    errors: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(getattr(self, name) + getattr(other, name) for name in self.__slots__))

    def copy(self) -> "Counts":
        return Counts(self.input, self.output, self.read, self.written, self.updated, self.rejected, self.errors)

    def __str__(self) -> str:
        moved = f"I={self.input}, O={self.output}, R={self.read}, W={self.written}, U={self.updated}"
        return f"{moved}, E={self.errors + self.rejected}"


class FileKind(Enum):
    GENERAL = "GENERAL"
    LOG = "LOG"
    ERRORLINE = "ERRORLINE"
    ERROR = "ERROR"
    WARNING = "WARNING"


@dataclass(frozen=True)
class ResultFile:
    file: File
    kind: FileKind = FileKind.GENERAL
    parent: str = ""
    """The name of the job or transformation that added it."""
    origin: str = ""
    """The name of the entry or step."""
    comment: str = ""


@dataclass(frozen=True)
class Result:
    ok: bool = True
    errors: int = 0
    """A result can be false without an error."""
    rows: Batch = NO_ROWS
    files: Mapping[str, ResultFile] = field(default_factory=dict)
    """By URL."""
    counts: Counts = field(default_factory=Counts)
    exit_status: int = 0
    files_retrieved: int = 0
    deleted: int = 0
    entry_number: int = 0
    """How many hops behind Start the last job, transformation or shell ran."""
    log_text: str = ""
    """The last lines of the latest entry that logged any."""
    unanswered: bool = False
    """It is false through an error, and neither a failure hop nor another verdict has followed."""

    def but(self, **changes: Any) -> "Result":
        changed = object.__new__(Result)  # several times faster than `replace`, and loops do this for each entry
        vars(changed).update(vars(self), **changes)
        if len(vars(changed)) != len(vars(self)):
            raise TypeError(f"Not all of these are fields of a result: {', '.join(changes)}")
        return changed

    def passed(self) -> "Result":
        return self.but(ok=True, errors=0)

    def failed(self, errors: int = 1) -> "Result":
        return self.but(ok=False, errors=errors)

    def with_files(self, *files: ResultFile) -> "Result":
        return self.but(files={**self.files, **{each.file.url: each for each in files}})
