"""Get a file with SFTP. A file is removed from the server only once it has wholly arrived."""

from pykitchen.api import Effects, Result, differences, locate, named, tag
from pykitchen.net.remote import plain_name
from pykitchen.toolkit.files.finding import folder_at, matches
from pykitchen.toolkit.files.tally import Tallying, row_texts
from pykitchen.toolkit.network.ssh_settings import SshServer


class Settings(SshServer):
    folder: str = tag("sftpdirectory", "The folder on the server.", variables=True)
    wildcard: str = tag("wildcard", "A regular expression for the whole of the names.", variables=True)
    from_rows: bool = tag("copyprevious", "The result rows name the files instead.")
    target: str = tag("targetdirectory", "The folder to save in.", variables=True)
    make_folder: bool = tag("createtargetfolder", "Create that folder.")
    remove: bool = tag("remove", "Delete each file from the server.")
    add_to_result: bool = tag("isaddresult", "Add the files to the result files.", default=True)


class SftpGet(Tallying[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(
            asks=[s.host],
            sends_to=[s.host] if s.remove else [],
            reads_files=named(s.key_file),
            writes_files=[s.target],
            difference=differences.HOST_KEYS,
        )

    def run(self, previous: Result) -> Result:
        from pykitchen.net import sftp

        s = self.settings
        named = {name for (name,) in row_texts(previous.rows, "name")} if s.from_rows else None
        if named == set():
            return previous.passed()
        folder = folder_at(locate(s.target), s.make_folder)
        with self.attempt(), sftp.connected(s.login(), self.stop) as remote:
            remote.enter(s.folder)
            for name in self.each(remote.files(lambda name: name in named if named else matches(name, s.wildcard))):
                file = folder.child(plain_name(name))
                with file.replace() as stream:
                    remote.download(name, stream)
                self.done += 1
                self.added.extend([file] * s.add_to_result)
                if s.remove:
                    remote.delete(name)
        return self.outcome(previous).but(files_retrieved=self.done)
