"""Success: makes the result true."""

from pykitchen.api import Entry, NoSettings, Result


class Success(Entry[NoSettings]):
    def run(self, previous: Result) -> Result:
        return previous.passed()
