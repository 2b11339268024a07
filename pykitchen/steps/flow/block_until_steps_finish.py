"""Block this step until steps finish: passes its rows once other steps have ended."""

from collections.abc import Iterator

from pykitchen.api import Batch, Effects, KettleError, Step, Tags, always, tag


class Awaited(Tags):
    name: str = tag("name", "The step.")
    copy: str = tag("CopyNr", "Which of its copies.")

    @property
    def number(self) -> int:
        return int(self.copy) if self.copy.isdecimal() else 0


class Settings(Tags):
    steps: tuple[Awaited, ...] = tag("steps/step", "The steps to wait for.")


class BlockUntilStepsFinish(Step[Settings]):
    any_layout = True
    effects = always(Effects(watches_others=True))

    def run(self) -> Iterator[Batch]:
        if not self.settings.steps:
            raise KettleError("No step to wait for is listed")
        self.copy.wait_for([self.context.copy_of(each.name, each.number) for each in self.settings.steps])
        return self.read()
