"""Create file, Create a folder, and Write to file."""

from pykitchen.api import Effects, Entry, KettleError, Result, locate, tag
from pykitchen.toolkit.files.finding import FileName, FileTags, folder_at
from pykitchen.values.text import bad_character_rule, charset, explain


class NewFile(FileTags):
    name: FileName = tag("filename", "The file; its folder is created too.", variables=True)
    must_be_new: bool = tag("fail_if_file_exists", "Be false if it exists.")
    add_to_result: bool = tag("add_filename_result", "Add it to the result files.")


class CreateFile(Entry[NewFile]):
    @staticmethod
    def effects(s: NewFile) -> Effects:
        return Effects(writes_files=[s.name])

    def run(self, previous: Result) -> Result:
        s, ok = self.settings, True
        file = locate(s.name)
        if not file.exists():
            file.parent.make_folder()
            with file.write():
                pass
        elif s.must_be_new:
            self.log.error(f"{file} exists already")
            ok = False
        return previous.but(ok=ok).with_files(*[self.result_file(file)] * s.add_to_result)


class NewFolder(FileTags):
    name: FileName = tag("foldername", "The folder; its parents are created too.", variables=True)
    must_be_new: bool = tag("fail_of_folder_exists", "Be false if it exists.")


class CreateFolder(Entry[NewFolder]):
    @staticmethod
    def effects(s: NewFolder) -> Effects:
        return Effects(writes_files=[s.name])

    def run(self, previous: Result) -> Result:
        folder = locate(self.settings.name)
        if not folder.exists():
            folder.make_folder()
        elif self.settings.must_be_new:
            self.log.error(f"{folder} exists already")
            return previous.but(ok=False)
        return previous.passed()


class Writing(FileTags):
    name: FileName = tag("filename", "The file.", variables=True)
    make_folder: bool = tag("createParentFolder", "Create its folder.")
    append: bool = tag("appendFile", "Add to an existing file.")
    content: str = tag("content", "The text.", variables=True)
    encoding: str = tag("encoding", "Its encoding.", variables=True)


class WriteToFile(Entry[Writing]):
    @staticmethod
    def effects(s: Writing) -> Effects:
        return Effects(writes_files=[s.name], default_charset=not s.encoding)

    def run(self, previous: Result) -> Result:
        s = self.settings
        file, encoding = locate(s.name), charset(s.encoding)
        try:
            content = s.content.encode(encoding, bad_character_rule())
        except UnicodeEncodeError as error:
            raise KettleError(f"{file}: {explain(error, encoding)}") from None
        folder_at(file.parent, s.make_folder)
        with file.write(append=True) if s.append else file.replace() as stream:
            stream.write(content)
        return previous.passed()
