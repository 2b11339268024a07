"""Output steps metrics: a row with the counters of each listed step, once those have ended.

>>> metrics = step("StepsMetrics", steps={"step": {"name": "Dummy"}}, stepnamefield="step", steplinesreadfield="read")
>>> show(grid("id:Integer", [1, 2]), step("Dummy"), metrics, hops=["grid > Dummy"])
step | read
Dummy | 2
"""

from collections.abc import Iterable, Iterator

from pykitchen.api import Batch, Column, Effects, Field, KettleError, Step, Tags, Type, always, tag
from pykitchen.toolkit.awaited import Awaited


class Measured(Awaited):
    required: bool = tag("stepRequired", "Fail if there is no such step.")


class Settings(Tags):
    steps: tuple[Measured, ...] = tag("steps/step", "The steps.")
    name: str = tag("stepnamefield", "The field for the step's name.", variables=True)
    type: str = tag("stepidfield", "For its type.", variables=True)
    input: str = tag("steplinesinputfield", "For its I.", variables=True)
    output: str = tag("steplinesoutputfield", "For its O.", variables=True)
    read: str = tag("steplinesreadfield", "For its R.", variables=True)
    updated: str = tag("steplinesupdatedfield", "For its U.", variables=True)
    written: str = tag("steplineswrittentfield", "For its W.", variables=True)
    rejected: str = tag("steplineserrorsfield", "For its rejected rows.", variables=True)
    duration: str = tag("stepsecondsfield", "For its time in milliseconds.", variables=True)


class StepsMetrics(Step[Settings]):
    effects = always(Effects(watches_others=True, varies=True))

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        if not settings.steps:
            raise KettleError("No step to measure is listed")
        present = [
            each for each in settings.steps if each.required or each.number < len(self.context.copies_of(each.name))
        ]
        copies = [self.context.copy_of(each.name, each.number) for each in present]
        self.copy.wait_for(copies)
        self.counts.read += len(copies)
        columns = [
            Column.of(Field(settings.name), (copy.part.name for copy in copies)),
            Column.of(Field(settings.type, length=10), (copy.part.type for copy in copies)),
            _integers(settings.input, (copy.counts.input for copy in copies)),
            _integers(settings.output, (copy.counts.output for copy in copies)),
            _integers(settings.read, (copy.counts.read for copy in copies)),
            _integers(settings.updated, (copy.counts.updated for copy in copies)),
            _integers(settings.written, (copy.counts.written for copy in copies)),
            _integers(settings.rejected, (copy.counts.rejected for copy in copies)),
            _integers(settings.duration, (int(copy.seconds * 1000) for copy in copies)),
        ]
        yield Batch.of((column for column in columns if column.field.name), len(copies))


def _integers(name: str, values: Iterable[int]) -> Column:
    return Column.of(Field(name, Type.INTEGER, 10, 0), values)
