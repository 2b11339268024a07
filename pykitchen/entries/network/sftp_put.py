"""Put a file with SFTP. A file is removed or moved only once the server has confirmed it."""

from pykitchen.api import Effects, File, KettleError, Result, differences, locate, named, tag
from pykitchen.storage.uploads import deliver
from pykitchen.toolkit.files.finding import files_in, folder_at, move
from pykitchen.toolkit.files.selection import matches
from pykitchen.toolkit.files.tally import Tallying, row_texts
from pykitchen.toolkit.network.ssh_settings import After, Putting


class Settings(Putting):
    source: str = tag("localdirectory", "The folder to send from.", variables=True)
    wildcard: str = tag("wildcard", "A regular expression for the whole of the names.", variables=True)
    from_rows: bool = tag("copyprevious", "The result rows name the files instead.")
    from_files: bool = tag("copypreviousfiles", "The result files are sent instead.")
    true_without_files: bool = tag("successWhenNoFile", "An empty folder is no failure.")
    folder: str = tag("sftpdirectory", "The folder on the server.", variables=True)
    done_folder: str = tag("destinationfolder", "Where `move` puts the files.", variables=True)


class SftpPut(Tallying[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        sources = named(settings.source, unknown=settings.from_rows or settings.from_files)
        return Effects(
            sends_to=[settings.host],
            reads_files=sources + named(settings.key_file),
            writes_files=sources + named(settings.done_folder),
            difference=differences.HOST_KEYS,
        )

    def run(self, previous: Result) -> Result:
        from pykitchen.net import sftp

        settings = self.settings
        if (settings.from_rows and not len(previous.rows)) or (settings.from_files and not previous.files):
            return previous.passed()
        files = self._files(previous)
        done_folder = None
        if settings.afterwards == After.MOVE:
            done_folder = folder_at(locate(settings.done_folder), settings.make_folder)
        with self.attempt(), sftp.connected(settings.login(), self.stop) as remote:
            remote.enter(settings.folder, settings.make_remote_folder)
            for file in self.each(files):
                with file.read() as content:
                    deliver(remote, content, file.name)
                if done_folder:
                    move(file, done_folder.child(file.name))
                elif settings.afterwards == After.DELETE:
                    file.delete()
                elif settings.add_to_result:
                    self.added.append(file)
        return self.outcome(previous)

    def _files(self, previous: Result) -> list[File]:
        settings = self.settings
        if settings.from_rows or settings.from_files:
            files = self._named_files(previous)
            wanted = files
        else:
            files = files_in(folder_at(locate(settings.source)))
            wanted = [file for file in files if matches(file.name, settings.wildcard)]
        if not files and not settings.true_without_files:
            raise KettleError("There is no file to send")
        return wanted

    def _named_files(self, previous: Result) -> list[File]:
        """Those of the result that exist, each once."""
        listed = []
        if self.settings.from_rows:
            listed += [locate(name) for (name,) in row_texts(previous.rows, "file") if name]
        if self.settings.from_files:
            listed += [each.file for each in previous.files.values()]
        files = []
        for file in {file.url: file for file in listed}.values():
            if file.exists():
                files.append(file)
            else:
                self.log.error(f"{file} does not exist, so it is not sent")
        return files
