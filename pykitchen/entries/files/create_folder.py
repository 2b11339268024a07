"""Create a folder.

>>> new = entry("CREATE_FOLDER", foldername="out/2024", fail_of_folder_exists=True)
>>> passes(new)
True
>>> passes(new)
False
"""

from pykitchen.api import Effects, Entry, Result, locate, tag
from pykitchen.toolkit.files.finding import FileName, FileTags


class Settings(FileTags):
    name: FileName = tag("foldername", "The folder; its parents are created too.", variables=True)
    must_be_new: bool = tag("fail_of_folder_exists", "Be false if it exists.")


class CreateFolder(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(writes_files=[settings.name])

    def run(self, previous: Result) -> Result:
        folder = locate(self.settings.name)
        if not folder.exists():
            folder.make_folder()
        elif self.settings.must_be_new:
            self.log.error(f"{folder} exists already")
            return previous.but(ok=False)
        return previous.passed()
