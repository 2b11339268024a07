"""Put a file with FTP or FTPS. A file is removed only once the server has confirmed it."""

from pykitchen.api import Effects, Entry, Result, locate, tag
from pykitchen.net import ftp
from pykitchen.storage.uploads import deliver
from pykitchen.toolkit.files.finding import files_in
from pykitchen.toolkit.network.ftp_settings import FtpServer


class Settings(FtpServer):
    source: str = tag("localDirectory", "The folder to send from.", variables=True)
    only_new: bool = tag("only_new", "Replace no file on the server.")
    remove: bool = tag("remove", "Delete each file that was sent.")


class FtpPut(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        deleted = [settings.source] if settings.remove else []
        return Effects(sends_to=[settings.host], reads_files=[settings.source], writes_files=deleted)

    def run(self, previous: Result) -> Result:
        settings = self.settings
        source = locate(settings.source)
        if not source.exists():
            self.log.error(f"{source} does not exist, so nothing is sent")
        with ftp.connected(settings.server(), self.stop) as remote:
            remote.enter(settings.folder)
            present = set(remote.names() if settings.only_new else ())
            for file in files_in(source, settings.wildcard):
                if file.name not in present:
                    with file.read() as content:
                        deliver(remote, content, file.name)
                    if settings.remove:
                        file.delete()
        return previous.passed()
