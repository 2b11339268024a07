"""Success: makes the result true."""

from pykitchen.api import NOTHING, Entry, NoSettings, Result, always


class Success(Entry[NoSettings]):
    effects = always(NOTHING)

    def run(self, previous: Result) -> Result:
        return previous.passed()
