"""Delete filenames from result.

>>> write("in/a.txt", "")
>>> write("in/b.csv", "")
>>> add = entry("ADD_RESULT_FILENAMES", fields={"field": {"name": "in"}})
>>> spare = entry("DELETE_RESULT_FILENAMES", specify_wildcard=True, wildcard=".*csv")
>>> passes(add, spare, entry("COPY_MOVE_RESULT_FILENAMES", action="delete"))
True
>>> tree("in")
{'b.csv': ''}
"""

from pykitchen.api import NOTHING, Entry, Result, always
from pykitchen.toolkit.files.result_choice import Choosing


class DropResultFiles(Entry[Choosing]):
    effects = always(NOTHING)

    def run(self, previous: Result) -> Result:
        kept = {url: each for url, each in previous.files.items() if not self.settings.takes(each.file)}
        return previous.passed().but(files=kept)
