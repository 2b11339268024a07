"""Get a file with FTP or FTPS. A file is removed from the server only once it has wholly arrived."""

from enum import Enum

from pykitchen.api import Effects, File, KettleError, Result, locate, tag
from pykitchen.net import ftp
from pykitchen.net.remote import plain_name
from pykitchen.toolkit.files.finding import Stamp, folder_at, matches, unused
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
    def effects(s: Settings) -> Effects:
        return Effects(asks=[s.host], sends_to=[s.host] if s.remove or s.moves else [], writes_files=[s.target])

    def run(self, previous: Result) -> Result:
        s = self.settings
        folder, done_folder = folder_at(locate(s.target)), s.done_folder.replace("\\", "/")
        if s.moves and not done_folder:
            raise KettleError("The files are to be moved on the server, but no folder is named")
        with ftp.connected(s.server(), self.stop) as remote:
            remote.enter(s.folder.replace("\\", "/"))
            if s.moves:
                remote.require(done_folder, s.make_done_folder)
            for name in self.each(remote.files(lambda name: matches(name, s.wildcard))):
                with self.attempt():
                    if file := self._target(folder.child(s.stamp.on(plain_name(name)))):
                        self._fetch(remote, name, file, f"{done_folder.rstrip('/')}/{name}")
        return self.outcome(previous).but(files_retrieved=self.done)

    def _target(self, file: File) -> File | None:
        s = self.settings
        if not s.only_new or not file.exists():
            return file
        if s.if_exists == IfExists.FAIL:
            raise KettleError(f"{file} exists already")
        return unused(file, "yyyyddMM_hhmmssSSS") if s.if_exists == IfExists.UNIQUE else None

    def _fetch(self, remote: ftp.FtpFolder, name: str, file: File, done_path: str) -> None:
        s = self.settings
        with file.replace() as stream:
            remote.download(name, stream)
        self.done += 1
        self.added.extend([file] * s.add_to_result)
        if s.remove:
            remote.delete(name)
        elif s.moves:
            remote.rename(name, done_path)
