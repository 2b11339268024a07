"""Export repository to XML file. It needs a repository in repositories.xml."""

from enum import Enum

from pykitchen.api import Effects, File, KettleError, Password, Result, locate, tag
from pykitchen.model.definitions import Job, Transformation
from pykitchen.model.repository import Repository
from pykitchen.repositories import open_repository
from pykitchen.repositories.exporting import Export
from pykitchen.toolkit.files import file_names
from pykitchen.toolkit.files.finding import FileName, FileTags, unused, with_suffix
from pykitchen.toolkit.files.tally import Success, Tallying


class Extent(Enum):
    ALL = "export_all"
    JOBS = "export_jobs"
    TRANSFORMATIONS = "export_trans"
    ONE_FOLDER = "export_one_folder"
    EACH_FOLDER = "export_by_folder"

    @property
    def kinds(self) -> list[type[Job | Transformation]]:
        only: dict[Extent, type[Job | Transformation]] = {Extent.JOBS: Job, Extent.TRANSFORMATIONS: Transformation}
        return [only[self]] if self in only else [Transformation, Job]


class IfExists(Enum):
    SKIP = "if_file_exists_skip"
    FAIL = "if_file_exists_fail"
    OVERWRITE = "if_file_exists_overwrite"
    UNIQUE = "if_file_exists_uniquename"


class Stamp(file_names.Stamp):
    time_mask = "_HHmmssSSS"


class Settings(FileTags):
    repository: str = tag("repositoryname", "Its name in repositories.xml.", variables=True, required=True)
    user: str = tag("username", "The user in it.", variables=True)
    password: Password = tag("password", "Their password.")
    extent: Extent = tag("export_type", "What to export. `export_by_folder` makes a file for each top folder.")
    folder: str = tag("directoryPath", "The folder, for `export_one_folder`.", variables=True)
    target: FileName = tag("targetfilename", "The file, or for `export_by_folder` a folder.", variables=True)
    stamp: Stamp = tag(".", "The time in the files' names.")
    if_exists: IfExists = tag("iffileexists", "What to do if a file exists.")
    make_folder: bool = tag("createfolder", "Create the target's folder.")
    own_folders: bool = tag("newfolder", "Put each top folder's file into a folder of its name.")
    add_to_result: bool = tag("add_result_filesname", "Add the files to the result files.")
    success: Success = tag(".", "What counts as success.")


class ExportRepository(Tallying[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(writes_files=[settings.target], varies=True)

    def run(self, previous: Result) -> Result:
        settings = self.settings
        repository = open_repository(settings.repository, settings.user, settings.password)
        if settings.extent == Extent.EACH_FOLDER:
            self._export_each_folder(repository)
        else:
            named = locate(settings.target)
            self._require(named.parent)
            file = named.parent.child(with_suffix(named.name, settings.stamp.text()))
            self._export(repository, settings.folder if settings.extent == Extent.ONE_FOLDER else "/", file)
        return self.outcome(previous)

    def _export_each_folder(self, repository: Repository) -> None:
        """As in Kettle, what lies in the root itself is left out."""
        target = locate(self.settings.target)
        self._require(target)
        for name in self.each(repository.folders("/")):
            with self.attempt():
                place = target.child(name) if self.settings.own_folders else target
                place.make_folder()
                file = place.child(with_suffix(name, self.settings.stamp.text()) + ".xml")
                self._export(repository, f"/{name}", file)

    def _require(self, folder: File) -> None:
        if not folder.is_folder() and not self.settings.make_folder:
            raise KettleError(f"The folder {folder} does not exist")
        folder.make_folder()

    def _export(self, repository: Repository, folder: str, file: File) -> None:
        if_exists = self.settings.if_exists if file.exists() else None
        if if_exists == IfExists.SKIP:
            return
        if if_exists == IfExists.FAIL:
            raise KettleError(f"{file} exists already")
        if if_exists == IfExists.UNIQUE:
            file = unused(file, "yyyyddMM_hhmmss")
        export = Export(repository)
        with file.replace() as stream:
            export.write(stream, folder, self.settings.extent.kinds)
        if export.complaint:
            raise KettleError(f"{file} is not a whole backup. {export.complaint}")
        if self.settings.add_to_result:
            self.added.append(file)
