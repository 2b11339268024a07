"""Finds and loads the files of a run, each parsed once for as long as it does not change."""

import posixpath
from contextlib import suppress
from enum import Enum
from typing import NamedTuple, Self, TypeVar

from pykitchen import storage
from pykitchen.core import system
from pykitchen.core.errors import LoadError, describe
from pykitchen.core.variables import Variables
from pykitchen.model import xml
from pykitchen.model.definitions import Definition, Job, Transformation
from pykitchen.model.repository import Content, Place, Repository, StoredObject, without_suffix
from pykitchen.model.tags import Tags, tag
from pykitchen.storage import File
from pykitchen.storage.address import normal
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
    object_id: str = tag("trans_object_id|job_object_id", "Its id in a database repository.")

    @classmethod
    def load(cls, node: xml.Node, variables: Variables, provisional: bool = False) -> Self:
        reference = super().load(node, variables, provisional)
        vars(reference)["caller_folder"] = variables.get("Internal.Entry.Current.Directory", ".")
        vars(reference)["is_of_step"] = node.tag == "step"
        return reference

    def __str__(self) -> str:
        return f"{self.folder.rstrip('/')}/{self.name}" if self.by_name else self.filename

    @property
    def kind(self) -> type[Job | Transformation]:
        return Job if isinstance(self, SubJob) else Transformation

    @property
    def by_id(self) -> bool:
        return self.method == Reference.ID and bool(self.object_id)

    @property
    def by_name(self) -> bool:
        return bool(self.name) and (self.method != Reference.FILE or not self.filename)


class SubJob(SubFile):
    pass


class SubTransformation(SubFile):
    pass


class _Parsed(NamedTuple):
    status: Status | None
    root: xml.Node


class ParsedFiles:
    """Parses a file again only when it has changed."""

    def __init__(self) -> None:
        self._parsed: dict[str, _Parsed] = {}

    def root(self, file: File) -> xml.Node:
        try:
            status = file.status()
            known = self._parsed.get(file.url)
            if known is None or known.status != status:
                known = _Parsed(status, xml.parse(file.read_bytes(), file))
                self._parsed[file.url] = known
        except OSError as error:
            raise LoadError(describe(error)) from None
        return known.root


class Library:
    def __init__(self, repository: Repository | None = None) -> None:
        self.repository = repository
        self._files = ParsedFiles()
        self._loaded: dict[tuple[str, str | None], Definition] = {}

    @property
    def loaded(self) -> list[Definition]:
        return list(self._loaded.values())

    def load(self, file: File, repository_folder: str | None = None) -> Job | Transformation:
        stored = file.content() if isinstance(file, StoredObject) else None
        root = stored.root if stored else self._files.root(file)
        key = (file.url, repository_folder)
        definition = self._loaded.get(key)
        if not isinstance(definition, Job | Transformation) or definition.root is not root:
            if root.tag not in (Job.kind, Transformation.kind):
                raise LoadError(f"{file} is neither a job nor a transformation: its root element is <{root.tag}>")
            kind = Job if root.tag == Job.kind else Transformation
            definition = kind(file, root, self._shared_connections(root, stored), repository_folder)
            self._loaded[key] = definition
        return definition

    def load_as(self, kind: type[D], file: File, repository_folder: str | None = None) -> D:
        definition = self.load(file, repository_folder)
        if not isinstance(definition, kind):
            raise LoadError(f"{file} is a {definition.kind}, but a {kind.kind} is needed here")
        return definition

    def load_named(self, kind: type[D], folder: str, name: str) -> D:
        """Load from the repository."""
        assert self.repository
        return self.load_as(kind, *self.repository.named(f"{folder.rstrip('/')}/{name}", kind.suffix))

    def load_at(self, path: str) -> Job | Transformation:
        """Load `/folder/name.kjb` or `.ktr` from the repository."""
        assert self.repository
        name, suffix = without_suffix(path)
        if not suffix:
            raise LoadError(f"{self.repository.address(path)} must end in .kjb for a job, or .ktr for a transformation")
        return self.load(*self.repository.named(name, suffix))

    def locate(self, url: str) -> File:
        """The file of a definition, from its `url`."""
        if self.repository and url.startswith(top := self.repository.address("/")):
            return StoredObject(self.repository, "/" + url.removeprefix(top))
        return storage.locate(url)

    def called(self, kind: type[D], reference: SubFile) -> D:
        """Load what an entry or step refers to."""
        return self.load_as(kind, *self.find(reference, kind.suffix))

    def find(self, reference: SubFile, suffix: str) -> Place:
        """The file that a reference means, and its folder in the repository if it is in one."""
        if self.repository and (place := _in_repository(self.repository, reference, suffix)):
            return place
        if reference.by_name:
            return Place(_without_repository(reference, suffix))
        if reference.by_id and not reference.filename:
            raise LoadError(f"The id [{reference.object_id}] is one in a database repository. Name that with -rep.")
        return Place(in_any_case(storage.locate(reference.filename)))

    def shared_servers(self, job: Definition) -> list[xml.Node]:
        """The slave servers of `shared.xml` and of a file repository. A database repository's are in the job."""
        return [*self._shared(job.root, "slaveserver"), *(self.repository.slave_servers() if self.repository else ())]

    def _shared(self, root: xml.Node, tag: str) -> list[xml.Node]:
        named = root.get("shared_objects_file") or root.get("info/shared_objects_file")
        name = system.properties().expand(named) or system.setting("KETTLE_SHARED_OBJECTS")
        file = storage.locate(name or str(system.kettle_folder() / "shared.xml"))
        return self._files.root(file).all(tag) if file.exists() else []

    def _shared_connections(self, root: xml.Node, stored: Content | None) -> tuple[xml.Node, ...]:
        """Of two with one name, the first counts."""
        shared = self._shared(root, "connection")
        if stored:
            return (*stored.connections, *shared)
        return (*shared, *(self.repository.connections_for(root) if self.repository else ()))


def _in_repository(repository: Repository, reference: SubFile, suffix: str) -> Place | None:
    if reference.by_id and (place := repository.with_id(reference.object_id, suffix)):
        return place
    if not reference.by_name:
        return repository.for_file_name(reference.filename, suffix, vars(reference)["is_of_step"])
    return None if "://" in reference.folder else repository.named(str(reference), suffix)


def in_any_case(file: File) -> File:
    """The file or, if it is missing, the one whose path differs only in case, as Windows would find it."""
    if not isinstance(file, storage.LocalFile) or file.exists() or file.parent == file:
        return file
    folder = in_any_case(file.parent)
    if not folder.is_folder():
        return file
    alike = [each for each in folder.children() if each.name.lower() == file.name.lower()]
    if len(alike) > 1:
        raise LoadError(f"{file} could mean {' or '.join(map(str, alike))}. Spell it as one of them.")
    return alike[0] if alike else file


def _without_repository(reference: SubFile, suffix: str) -> File:
    """A plain folder stands in for the repository: the caller's folder, or the nearest above it that has the file."""
    name = reference.name.replace("\\", "/").lstrip("/").removesuffix(suffix) + suffix
    if "://" in reference.folder:  # it is relative to ${Internal.Entry.Current.Directory}
        return in_any_case(storage.locate(f"{reference.folder}/{name}"))
    base = storage.locate(vars(reference)["caller_folder"])
    path = posixpath.join(normal(reference.folder), name)
    while True:
        with suppress(PermissionError):
            file = in_any_case(base.child(path))
            if file.exists():
                return file
        if base.parent.url == base.url:
            raise LoadError(
                f"[{reference}] is in no folder above the file that calls it. Name its repository with -rep."
            )
        base = base.parent
