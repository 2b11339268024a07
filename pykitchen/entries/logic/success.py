"""Success: makes the result true.

>>> passes(entry("FILE_EXISTS", filename="absent.txt"), entry("SUCCESS"), hops=["Start > FILE_EXISTS !> SUCCESS"])
True
"""

from pykitchen.api import NOTHING, Entry, NoSettings, Result, always


class Success(Entry[NoSettings]):
    effects = always(NOTHING)

    def run(self, previous: Result) -> Result:
        return previous.passed()
