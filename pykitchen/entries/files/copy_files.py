"""Copy files. A copy appears under its name only when it is whole.

>>> write("in/a.csv", "text")
>>> write("in/b.txt", "")
>>> pair = {"source_filefolder": "in", "destination_filefolder": "out", "wildcard": ".*csv"}
>>> passes(entry("COPY_FILES", fields={"field": pair}, create_destination_folder=True))
True
>>> tree("out")
{'a.csv': 'text'}
"""

from pykitchen.api import Effects, File, KettleError, tag
from pykitchen.toolkit.files.finding import behind_link, same
from pykitchen.toolkit.files.transfer import Transfer, TransferSettings


class Settings(TransferSettings):
    overwrite: bool = tag("overwrite_files", "Replace existing files; otherwise they are skipped.")
    remove: bool = tag("remove_source_files", "Remove each file once it is copied.")

    @property
    def removes(self) -> bool:
        return self.remove


class CopyFiles(Transfer[Settings]):
    ends_at_error = False

    @staticmethod
    def effects(settings: Settings) -> Effects:
        removed = settings.sources if settings.remove else []
        return Effects(reads_files=settings.sources, writes_files=settings.destinations + removed)

    def transfer(self, file: File, target: File, source: File, destination: File) -> None:
        settings = self.settings
        if file.is_folder():
            target.make_folder()
        elif target.exists() and not settings.overwrite:
            self.log.detailed(f"{target} exists, so {file} is skipped")
        elif same(file, target):
            raise KettleError(f"{file} cannot be copied onto itself")
        elif target.is_folder():
            raise KettleError(f"{file} cannot be copied onto {target}")
        else:
            target.parent.make_folder()
            file.copy_to(target)
            self.log.detailed(f"Copied {file} to {target}")
            if settings.add_to_result:
                self.added.append(target)
            if settings.remove and not behind_link(file, source):
                file.delete()
