"""Finds and loads the files of a run, each parsed once for as long as it does not change."""

import posixpath
from enum import Enum
from typing import TypeVar

from pykitchen import storage, system
from pykitchen.errors import LoadError, Unsupported, describe
from pykitchen.model import xml
from pykitchen.model.definitions import Definition, Job, Transformation
from pykitchen.model.repository import Repository, normalized
from pykitchen.model.tags import Tags, tag
from pykitchen.storage import File
from pykitchen.storage.file import Status

D = TypeVar("D", bound=Definition)


class Reference(Enum):
    FILE = "filename"
    NAME = "rep_name"
    ID = "rep_ref"


class SubFile(Tags):
    """The job or transformation that an entry or step runs. Declare a `SubJob` or a `SubTransformation`."""

    method: Reference = tag("specification_method", "Whether a file name or a place in the repository is given.")
    filename: str = tag("filename", "The file.", variables=True)
    name: str = tag("transname|jobname|trans_name|job_name", "Its name in the repository.", variables=True)
    folder: str = tag("directory|directory_path", "Its folder in the repository.", variables=True)
    no_effect = ("trans_object_id", "job_object_id")

    def validate(self) -> None:
        if self.method == Reference.ID and not (self.name or self.filename):
            raise Unsupported("A reference by repository id (<specification_method>) is not supported")

    @property
    def by_name(self) -> bool:
        return bool(self.name) and (self.method != Reference.FILE or not self.filename)


class SubJob(SubFile):
    pass


class SubTransformation(SubFile):
    pass


class Library:
    def __init__(self, repository: Repository | None = None) -> None:
        self.repository = repository
        self._parsed: dict[str, tuple[Status | None, xml.Node]] = {}
        self._loaded: dict[tuple[str, str | None], Definition] = {}

    def load(self, file: File, repository_folder: str | None = None) -> Job | Transformation:
        root, key = self._parse(file), (file.url, repository_folder)
        definition = self._loaded.get(key)
        if not isinstance(definition, Job | Transformation) or definition.root is not root:
            if root.tag not in (Job.kind, Transformation.kind):
                raise LoadError(f"{file} is neither a job nor a transformation: its root element is <{root.tag}>")
            kind = Job if root.tag == Job.kind else Transformation
            definition = self._loaded[key] = kind(file, root, self._shared_connections(root), repository_folder)
        return definition

    def load_as(self, kind: type[D], file: File, repository_folder: str | None = None) -> D:
        definition = self.load(file, repository_folder)
        if not isinstance(definition, kind):
            raise LoadError(f"{file} is a {definition.kind}, but a {kind.kind} is needed here")
        return definition

    def load_named(self, kind: type[D], folder: str, name: str) -> D:
        """Load from the repository."""
        if self.repository is None:
            raise LoadError(f"The {kind.kind} [{name}] in [{folder}] needs a repository: name one with -rep")
        file = self.repository.folder(folder).child(name.removesuffix(kind.suffix) + kind.suffix)
        return self.load_as(kind, file, normalized(folder))

    def called(self, kind: type[D], reference: SubFile) -> D:
        """Load what an entry or step refers to."""
        if reference.by_name:
            return self.load_named(kind, reference.folder, reference.name)
        if self.repository and reference.filename.startswith("/"):
            folder, name = posixpath.split(normalized(reference.filename))
            if self.repository.base.child(folder).child(name.removesuffix(kind.suffix) + kind.suffix).exists():
                return self.load_named(kind, folder, name)
        return self.load_as(kind, storage.locate(reference.filename))

    def _parse(self, file: File) -> xml.Node:
        try:
            status, known = file.status(), self._parsed.get(file.url)
            if known is None or known[0] != status:
                known = self._parsed[file.url] = status, xml.parse(file.read_bytes(), file)
        except OSError as error:
            raise LoadError(describe(error)) from None
        return known[1]

    def _shared_connections(self, root: xml.Node) -> tuple[xml.Node, ...]:
        named = root.get("shared_objects_file") or root.get("info/shared_objects_file")
        name = system.properties().expand(named) or system.setting("KETTLE_SHARED_OBJECTS")
        file = storage.locate(name or str(system.kettle_folder() / "shared.xml"))
        files = [file] if file.exists() else []
        if self.repository:
            files += [file for file in self.repository.base.children() if file.name.endswith(".kdb")]
        roots = [self._parse(file) for file in files]
        return tuple(
            node for root in roots for node in ([root] if root.tag == "connection" else root.all("connection"))
        )
