"""Wait for: sleeps.

>>> passes(entry("DELAY", maximumTimeout="${PAUSE}", scaletime=0), parameters={"PAUSE": "0"})
True
"""

from pykitchen.api import NOTHING, Entry, Result, Tags, always, tag


class Settings(Tags):
    length: int = tag("maximumTimeout", "How long.", variables=True)
    unit: int = tag("scaletime", "0 for seconds, 1 for minutes, 2 for hours.")


class Delay(Entry[Settings]):
    sees_errors = True
    effects = always(NOTHING)

    def run(self, previous: Result) -> Result:
        seconds_per_unit = {0: 1, 1: 60}.get(self.settings.unit, 3600)
        self.stop.sleep(self.settings.length * seconds_per_unit)
        return previous.but(ok=True)
