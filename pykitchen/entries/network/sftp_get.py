"""Get a file with SFTP. A file is removed from the server only once it has wholly arrived."""

from pykitchen.api import Effects, Result, differences, locate, named, tag
from pykitchen.net.remote import plain_name
from pykitchen.toolkit.files.finding import folder_at
from pykitchen.toolkit.files.selection import matches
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
    def effects(settings: Settings) -> Effects:
        return Effects(
            asks=[settings.host],
            sends_to=[settings.host] if settings.remove else [],
            reads_files=named(settings.key_file),
            writes_files=[settings.target],
            difference=differences.HOST_KEYS,
        )

    def run(self, previous: Result) -> Result:
        from pykitchen.net import sftp

        settings = self.settings
        listed = {name for (name,) in row_texts(previous.rows, "name")} if settings.from_rows else set()
        if settings.from_rows and not listed:
            return previous.passed()

        def wanted(name: str) -> bool:
            return name in listed if settings.from_rows else matches(name, settings.wildcard)

        folder = folder_at(locate(settings.target), settings.make_folder)
        with self.attempt(), sftp.connected(settings.login(), self.stop) as remote:
            remote.enter(settings.folder)
            for name in self.each(remote.files(wanted)):
                file = folder.child(plain_name(name))
                with file.replace() as stream:
                    remote.download(name, stream)
                self.done += 1
                if settings.add_to_result:
                    self.added.append(file)
                if settings.remove:
                    remote.delete(name)
        return self.outcome(previous).but(files_retrieved=self.done)
