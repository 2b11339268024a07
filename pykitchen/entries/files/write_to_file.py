"""Write to file.

>>> passes(entry("WRITE_TO_FILE", filename="note.txt", content="Loaded ${DAY}"), parameters={"DAY": "Monday"})
True
>>> cat("note.txt")
Loaded Monday
"""

from pykitchen.api import Effects, Entry, KettleError, Result, locate, tag
from pykitchen.toolkit.files.finding import FileName, FileTags, folder_at
from pykitchen.values.text import bad_character_rule, charset, explain


class Settings(FileTags):
    name: FileName = tag("filename", "The file.", variables=True)
    make_folder: bool = tag("createParentFolder", "Create its folder.")
    append: bool = tag("appendFile", "Add to an existing file.")
    content: str = tag("content", "The text.", variables=True)
    encoding: str = tag("encoding", "Its encoding.", variables=True)


class WriteToFile(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            writes_files=[settings.name],
            appends_to=[settings.name] if settings.append else [],
            default_charset=not settings.encoding,
        )

    def run(self, previous: Result) -> Result:
        settings = self.settings
        file = locate(settings.name)
        encoding = charset(settings.encoding)
        try:
            content = settings.content.encode(encoding, bad_character_rule())
        except UnicodeEncodeError as error:
            raise KettleError(f"{file}: {explain(error, encoding)}") from None
        folder_at(file.parent, settings.make_folder)
        with file.write(append=True) if settings.append else file.replace() as stream:
            stream.write(content)
        return previous.passed()
