"""Copy files. A copy appears under its name only when it is whole."""

from pykitchen.api import Effects, File, KettleError, named, tag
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
    def effects(s: Settings) -> Effects:
        sources = named(*(each.source for each in s.pairs), unknown=s.from_rows)
        destinations = named(*(each.destination for each in s.pairs), unknown=s.from_rows)
        return Effects(reads_files=sources, writes_files=destinations + sources if s.remove else destinations)

    def transfer(self, file: File, target: File, source: File, destination: File) -> None:
        s = self.settings
        if file.is_folder():
            target.make_folder()
        elif target.exists() and not s.overwrite:
            self.log.detailed(f"{target} exists, so {file} is skipped")
        elif same(file, target) or target.is_folder():
            raise KettleError(f"{file} cannot be copied onto {'itself' if same(file, target) else target}")
        else:
            target.parent.make_folder()
            file.copy_to(target)
            self.log.detailed(f"Copied {file} to {target}")
            self.added.extend([target] * s.add_to_result)
            if s.remove and not behind_link(file, source):
                file.delete()
