"""Get a file with FTP or FTPS. A file is removed from the server only once it has wholly arrived."""

from enum import Enum

from pykitchen.api import Effects, File, KettleError, Result, locate, tag
from pykitchen.net import ftp
from pykitchen.net.remote import plain_name
from pykitchen.toolkit.files.finding import Stamp, folder_at, unused
from pykitchen.toolkit.files.selection import matches
from pykitchen.toolkit.files.tally import Success, Tallying
from pykitchen.toolkit.network.ftp_settings import FtpServer


class IfExists(Enum):
    SKIP = "ifFileExistsSkip"
    UNIQUE = "ifFileExistsCreateUniq"
    FAIL = "ifFileExistsFail"


class Settings(FtpServer):
    target: str = tag("targetdirectory", "The folder to save in.", variables=True)
    stamp: Stamp = tag(".", "The time in the files' names.")
    only_new: bool = tag("only_new", "Replace no file.")
    if_exists: IfExists = tag("ifFileExists", "What to do instead.")
    remove: bool = tag("remove", "Delete each file from the server.")
    moves: bool = tag("movefiles", "Otherwise, move it on the server.")
    done_folder: str = tag("movetodirectory", "Where to.", variables=True)
    make_done_folder: bool = tag("createmovefolder", "Create that folder.")
    add_to_result: bool = tag("isaddresult", "Add the files to the result files.", default=True)
    success: Success = tag(".", "What counts as success.")


class FtpGet(Tallying[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        changes_server = settings.remove or settings.moves
        return Effects(
            asks=[settings.host], sends_to=[settings.host] if changes_server else [], writes_files=[settings.target]
        )

    def run(self, previous: Result) -> Result:
        settings = self.settings
        folder = folder_at(locate(settings.target))
        done_folder = settings.done_folder.replace("\\", "/")
        if settings.moves and not done_folder:
            raise KettleError("The files are to be moved on the server, but no folder is named")
        with ftp.connected(settings.server(), self.stop) as remote:
            remote.enter(settings.folder.replace("\\", "/"))
            if settings.moves:
                remote.require(done_folder, settings.make_done_folder)
            for name in self.each(remote.files(lambda name: matches(name, settings.wildcard))):
                with self.attempt():
                    if file := self._target(folder.child(settings.stamp.on(plain_name(name)))):
                        self._fetch(remote, name, file, f"{done_folder.rstrip('/')}/{name}")
        return self.outcome(previous).but(files_retrieved=self.done)

    def _target(self, file: File) -> File | None:
        settings = self.settings
        if not settings.only_new or not file.exists():
            return file
        if settings.if_exists == IfExists.FAIL:
            raise KettleError(f"{file} exists already")
        return unused(file, "yyyyddMM_hhmmssSSS") if settings.if_exists == IfExists.UNIQUE else None

    def _fetch(self, remote: ftp.FtpFolder, name: str, file: File, done_path: str) -> None:
        settings = self.settings
        with file.replace() as stream:
            remote.download(name, stream)
        self.done += 1
        if settings.add_to_result:
            self.added.append(file)
        if settings.remove:
            remote.delete(name)
        elif settings.moves:
            remote.rename(name, done_path)
