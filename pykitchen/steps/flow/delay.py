"""Delay row: waits before passing on each row.

>>> show(grid("id:Integer", [1, 2]), step("Delay", timeout=5, scaletime="milliseconds"))
id
1
2
"""

from collections.abc import Iterator

from pykitchen.api import NOTHING, Batch, Operator, Tags, always, tag

_SECONDS = {"milliseconds": 0.001, "seconds": 1, "minutes": 60, "hours": 3600}


class Settings(Tags):
    time: str = tag("timeout", "How long; anything but a whole number is no time.", variables=True)
    unit: str = tag("scaletime", "In milliseconds, seconds, minutes or hours.")


class Delay(Operator[Settings]):
    any_layout = True
    effects = always(NOTHING)

    def process(self, batch: Batch) -> Iterator[Batch]:
        settings = self.settings
        seconds = int(settings.time) * _SECONDS.get(settings.unit, 1) if settings.time.isdecimal() else 0
        if not seconds or not len(batch):
            yield batch
            return
        for row in batch.pieces(1):
            self.stop.sleep(seconds)
            yield row
