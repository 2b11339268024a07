"""Wait for: sleeps."""

from pykitchen.api import NOTHING, Entry, Result, Tags, always, tag


class Settings(Tags):
    length: int = tag("maximumTimeout", "How long.", variables=True)
    unit: int = tag("scaletime", "0 for seconds, 1 for minutes, 2 for hours.")


class Delay(Entry[Settings]):
    sees_errors = True
    effects = always(NOTHING)

    def run(self, previous: Result) -> Result:
        self.stop.sleep(self.settings.length * {0: 1, 1: 60}.get(self.settings.unit, 3600))
        return previous.but(ok=True)
