"""What the entries share that judge each file good or bad: DOS to Unix, and Check XML well formed."""

from collections.abc import Iterable
from enum import Enum
from typing import Any, TypeVar

from pykitchen.api import File, Result, locate, tag
from pykitchen.toolkit.files.finding import FileTags, existing, files_in
from pykitchen.toolkit.files.tally import Condition, Success, Tallying, counted


class Added(Enum):
    NONE = "nothing"
    ALL = "all_filenames"
    GOOD = "only_processed_filenames"
    BAD = "only_error_filenames"

    @classmethod
    def _missing_(cls, value: Any) -> "Added | None":
        return {"only_well_formed_filenames": cls.GOOD, "only_bad_formed_filenames": cls.BAD}.get(value)


class CheckSettings(FileTags):
    from_rows: bool = tag("arg_from_previous", "The result rows stand in for the list.")
    subfolders: bool = tag("include_subfolders", "Take files in subfolders too.")
    added: Added = tag("resultfilenames", "Which files to add to the result files.")
    success: Success = tag(".", "What counts as success.")


C = TypeVar("C", bound=CheckSettings)


class Checking(Tallying[C]):
    def check(self, file: File, *options: str) -> None:
        """Raise if the file is bad."""
        raise NotImplementedError

    def check_all(self, lines: Iterable[list[str]], previous: Result) -> Result:
        """Each line is a name, a wildcard, and the options for `check`."""
        settings = self.settings
        for name, wildcard, *options in self.each(lines):
            with self.attempt():
                for file in self.each(files_in(existing(locate(name)), wildcard, settings.subfolders)):
                    self._judge(file, options)
        result = counted(self.outcome(previous), written=self.done, rejected=self.errors)
        at_limit = settings.success.condition == Condition.FEW_ERRORS and self.errors >= settings.success.limit
        return result.passed() if result.ok and not at_limit else result.but(ok=False)

    def _judge(self, file: File, options: list[str]) -> None:
        verdict = Added.BAD
        with self.attempt():
            self.check(file, *options)
            verdict = Added.GOOD
            self.done += 1
        if self.settings.added in (Added.ALL, verdict):
            self.added.append(file)
