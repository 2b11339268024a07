"""Put a file with SFTP. A file is removed or moved only once the server has confirmed it."""

from pykitchen.api import Effects, File, KettleError, Result, differences, locate, named, tag
from pykitchen.storage.uploads import deliver
from pykitchen.toolkit.files.finding import files_in, folder_at, matches, move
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
    def effects(s: Settings) -> Effects:
        sources = named(s.source, unknown=s.from_rows or s.from_files)
        return Effects(
            sends_to=[s.host],
            reads_files=sources + named(s.key_file),
            writes_files=sources + named(s.done_folder),
            difference=differences.HOST_KEYS,
        )

    def run(self, previous: Result) -> Result:
        from pykitchen.net import sftp

        s = self.settings
        if (s.from_rows and not len(previous.rows)) or (s.from_files and not previous.files):
            return previous.passed()
        files = self._files(previous)
        done_folder = folder_at(locate(s.done_folder), s.make_folder) if s.afterwards == After.MOVE else None
        with self.attempt(), sftp.connected(s.login(), self.stop) as remote:
            remote.enter(s.folder, s.make_remote_folder)
            for file in self.each(files):
                with file.read() as content:
                    deliver(remote, content, file.name)
                if done_folder:
                    move(file, done_folder.child(file.name))
                elif s.afterwards == After.DELETE:
                    file.delete()
                elif s.add_to_result:
                    self.added.append(file)
        return self.outcome(previous)

    def _files(self, previous: Result) -> list[File]:
        s = self.settings
        named = [locate(name) for (name,) in row_texts(previous.rows, "file") if name] if s.from_rows else []
        named += [each.file for each in previous.files.values() if s.from_files]
        files = [] if s.from_rows or s.from_files else files_in(folder_at(locate(s.source)))
        for file in {file.url: file for file in named}.values():
            if file.exists():
                files.append(file)
            else:
                self.log.error(f"{file} does not exist, so it is not sent")
        if not files and not s.true_without_files:
            raise KettleError("There is no file to send")
        return files if named else [file for file in files if matches(file.name, s.wildcard)]
