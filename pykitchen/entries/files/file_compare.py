"""File compare. A difference is false, but no error.

>>> write("a.txt", "one")
>>> write("b.txt", "other")
>>> passes(entry("FILE_COMPARE", filename1="a.txt", filename2="b.txt"))
False
"""

from pykitchen.api import Effects, Entry, Result, tag
from pykitchen.toolkit.files.comparing import TwoFiles, have_equal_content


class Settings(TwoFiles):
    add_to_result: bool = tag("add_filename_result", "Add both to the result files.")


class FileCompare(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=[settings.first, settings.second])

    def run(self, previous: Result) -> Result:
        files = self.settings.both()
        result = previous.but(ok=have_equal_content(*files, self.stop))
        return result.with_files(*map(self.result_file, files)) if self.settings.add_to_result else result
