"""Finds and loads the files of a run, each parsed once for as long as it does not change."""

import posixpath
from contextlib import suppress
from enum import Enum
from typing import NamedTuple, Self, TypeVar

from pykitchen import storage
from pykitchen.core import system
from pykitchen.core.errors import LoadError, Unsupported, describe
from pykitchen.core.variables import Variables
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

    @classmethod
    def load(cls, node: xml.Node, variables: Variables, provisional: bool = False) -> Self:
        reference = super().load(node, variables, provisional)
        vars(reference)["caller_folder"] = variables.get("Internal.Entry.Current.Directory", ".")
        return reference

    def __str__(self) -> str:
        return f"{self.folder.rstrip('/')}/{self.name}" if self.by_name else self.filename

    def validate(self) -> None:
        if self.method == Reference.ID and not (self.name or self.filename):
            raise Unsupported("A reference by repository id (<specification_method>) is not supported")

    @property
    def kind(self) -> type[Job | Transformation]:
        return Job if isinstance(self, SubJob) else Transformation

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


class Library:
    def __init__(self, repository: Repository | None = None) -> None:
        self.repository = repository
        self._parsed: dict[str, _Parsed] = {}
        self._loaded: dict[tuple[str, str | None], Definition] = {}

    @property
    def loaded(self) -> list[Definition]:
        return list(self._loaded.values())

    def load(self, file: File, repository_folder: str | None = None) -> Job | Transformation:
        root = self._parse(file)
        key = (file.url, repository_folder)
        definition = self._loaded.get(key)
        if not isinstance(definition, Job | Transformation) or definition.root is not root:
            if root.tag not in (Job.kind, Transformation.kind):
                raise LoadError(f"{file} is neither a job nor a transformation: its root element is <{root.tag}>")
            kind = Job if root.tag == Job.kind else Transformation
            definition = kind(file, root, self._shared_connections(root), repository_folder)
            self._loaded[key] = definition
        return definition

    def load_as(self, kind: type[D], file: File, repository_folder: str | None = None) -> D:
        definition = self.load(file, repository_folder)
        if not isinstance(definition, kind):
            raise LoadError(f"{file} is a {definition.kind}, but a {kind.kind} is needed here")
        return definition

    def load_named(self, kind: type[D], folder: str, name: str) -> D:
        """Load from the repository."""
        return self.load_as(kind, self._in_repository(folder, name, kind.suffix), normalized(folder))

    def called(self, kind: type[D], reference: SubFile) -> D:
        """Load what an entry or step refers to."""
        return self.load_as(kind, *self.find(reference, kind.suffix))

    def find(self, reference: SubFile, suffix: str) -> tuple[File, str | None]:
        """The file that a reference means, and its folder in the repository if it is in one."""
        if reference.by_name and self.repository:
            folder, name = posixpath.split(normalized(f"{reference.folder}/{reference.name}"))
            return self._in_repository(folder, name, suffix), folder
        if reference.by_name:
            return _without_repository(reference, suffix), None
        if self.repository and reference.filename.startswith("/"):
            folder, name = posixpath.split(normalized(reference.filename))
            with suppress(LoadError):
                if (file := self._in_repository(folder, name, suffix)).exists():
                    return file, folder
        return in_any_case(storage.locate(reference.filename)), None

    def _in_repository(self, folder: str, name: str, suffix: str) -> File:
        assert self.repository
        return in_any_case(self.repository.folder(folder).child(name.removesuffix(suffix) + suffix))

    def _parse(self, file: File) -> xml.Node:
        try:
            status = file.status()
            known = self._parsed.get(file.url)
            if known is None or known.status != status:
                known = _Parsed(status, xml.parse(file.read_bytes(), file))
                self._parsed[file.url] = known
        except OSError as error:
            raise LoadError(describe(error)) from None
        return known.root

    def _shared_connections(self, root: xml.Node) -> tuple[xml.Node, ...]:
        named = root.get("shared_objects_file") or root.get("info/shared_objects_file")
        name = system.properties().expand(named) or system.setting("KETTLE_SHARED_OBJECTS")
        file = storage.locate(name or str(system.kettle_folder() / "shared.xml"))
        files = [file] if file.exists() else []
        if self.repository:
            files += [file for file in self.repository.base.children() if file.name.endswith(".kdb")]
        connections = []
        for shared in map(self._parse, files):
            connections += [shared] if shared.tag == "connection" else shared.all("connection")
        return tuple(connections)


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
    path = posixpath.join(normalized(reference.folder), name)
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
