"""Block this step until steps finish: passes its rows once other steps have ended.

>>> wait = step("BlockUntilStepsFinish", "wait", steps={"step": {"name": "first"}})
>>> show(grid("id:Integer", [1], "other"), step("Dummy", "first"), grid("id:Integer", [2]), wait,
...      hops=["other > first", "grid > wait"])
id
2
"""

from collections.abc import Iterator

from pykitchen.api import Batch, Effects, KettleError, Step, Tags, always, tag
from pykitchen.toolkit.awaited import Awaited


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
