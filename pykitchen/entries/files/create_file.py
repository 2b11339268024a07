"""Create file.

>>> passes(entry("CREATE_FILE", filename="out/done.flag"))
True
>>> tree("out")
{'done.flag': ''}
"""

from pykitchen.api import Effects, Entry, Result, locate, tag
from pykitchen.toolkit.files.finding import FileName, FileTags


class Settings(FileTags):
    name: FileName = tag("filename", "The file; its folder is created too.", variables=True)
    must_be_new: bool = tag("fail_if_file_exists", "Be false if it exists.")
    add_to_result: bool = tag("add_filename_result", "Add it to the result files.")


class CreateFile(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(writes_files=[settings.name])

    def run(self, previous: Result) -> Result:
        settings = self.settings
        ok = True
        file = locate(settings.name)
        if not file.exists():
            file.parent.make_folder()
            with file.write():
                pass
        elif settings.must_be_new:
            self.log.error(f"{file} exists already")
            ok = False
        result = previous.but(ok=ok)
        return result.with_files(self.result_file(file)) if settings.add_to_result else result
