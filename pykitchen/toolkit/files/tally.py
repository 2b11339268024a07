"""What entries share that work through many files: their list, and what counts as success."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from pykitchen.api import Batch, Effects, Entry, File, KettleError, Result, S, Tags, named, tag
from pykitchen.core.errors import describe
from pykitchen.toolkit.files.finding import FileTags, Place

T = TypeVar("T")


class Condition(Enum):
    NO_ERRORS = "success_if_no_errors"
    ENOUGH_DONE = "success_when_at_least"
    FEW_ERRORS = "success_if_errors_less"

    @classmethod
    def _missing_(cls, value: Any) -> "Condition | None":
        if value.endswith("_less"):
            return cls.FEW_ERRORS
        return cls.NO_ERRORS if "all_files" in value else None


class Success(Tags):
    condition: Condition = tag("success_condition", "What makes the entry true.")
    limit: int = tag(
        "nr_errors_less_than|limit_folders|nr_limit|nr_limit_success", "Its number.", default=10, variables=True
    )


class Tallying(Entry[S]):
    """Counts what was done and what failed. Its settings may declare a `Success`."""

    ends_at_error: ClassVar[bool] = True
    """Whether to give up once the errors rule out success."""
    done = 0
    errors = 0
    _gave_up = False

    @cached_property
    def added(self) -> list[File]:
        """The files for the result."""
        return []

    @cached_property
    def success(self) -> Success:
        return next(self.settings.find(Success), None) or Success(condition=Condition.NO_ERRORS, limit=0)

    def lines(self, rows: Batch | None, listed: Iterable[Iterable[str]], *meanings: str) -> list[list[str]]:
        """The first fields of the result rows if those are given, else the listed lines; with variables replaced."""
        lines = listed if rows is None else row_texts(rows, *meanings)
        return [[self.variables.expand(text) for text in line] for line in lines]

    def each(self, items: Iterable[T]) -> Iterator[T]:
        fatal_errors = {Condition.NO_ERRORS: 1, Condition.FEW_ERRORS: max(self.success.limit, 1)}
        allowed = fatal_errors.get(self.success.condition)
        for item in items:
            self.stop.check()
            if self.ends_at_error and allowed and self.errors >= allowed:
                self._gave_up = True
                return
            yield item

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A failure inside the block is logged and counted, and the entry goes on."""
        try:
            yield
        except (KettleError, OSError) as error:
            self.log.error(describe(error))
            self.errors += 1

    def outcome(self, previous: Result) -> Result:
        ok = {
            Condition.NO_ERRORS: not self.errors,
            Condition.ENOUGH_DONE: self.done >= self.success.limit,
            Condition.FEW_ERRORS: self.errors <= self.success.limit and not self._gave_up,
        }[self.success.condition]
        return previous.but(ok=ok, errors=self.errors).with_files(*map(self.result_file, self.added))


class PlaceSettings(FileTags):
    places: tuple[Place, ...] = tag("fields/field", "The files and folders.")
    from_rows: bool = tag("arg_from_previous", "The result rows give the name and the wildcard.")
    subfolders: bool = tag("include_subfolders", "Take files in subfolders too.")


P = TypeVar("P", bound=PlaceSettings)


class ReadingPlaces(Tallying[P]):
    """Only looks at the files that its list or the result rows name."""

    @staticmethod
    def effects(settings: P) -> Effects:
        return Effects(reads_files=named(*(place.name for place in settings.places), unknown=settings.from_rows))

    def places(self, previous: Result) -> list[list[str]]:
        """Each is a name and a wildcard."""
        listed = ((place.name, place.wildcard) for place in self.settings.places)
        return self.lines(previous.rows if self.settings.from_rows else None, listed, "name", "wildcard")


def row_texts(rows: Batch, *meanings: str) -> list[list[str]]:
    """The first fields of each row, one for each meaning."""
    if not len(rows):
        return []
    if len(rows.fields) < len(meanings):
        raise KettleError(f"The result rows need {len(meanings)} fields: {', '.join(meanings)}")
    return [[text or "" for text in row] for row in rows.select(range(len(meanings))).text_rows()]


def counted(result: Result, **counts: int) -> Result:
    """The result with these line counters set."""
    return result.but(counts=replace(result.counts, **counts))
