"""A repository's jobs and transformations as files that Spoon opens without it."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

from pykitchen.core.variables import unresolved
from pykitchen.engine import registry
from pykitchen.model import xml
from pykitchen.model.definitions import Job, Transformation
from pykitchen.model.repository import SUFFIXES, Content, Repository
from pykitchen.model.xml import Node
from pykitchen.repositories.attributes import is_known

_REFERENCES = {
    ("entry", Job.suffix): ("job_object_id", "directory", "jobname"),
    ("entry", Transformation.suffix): ("trans_object_id", "directory", "transname"),
    ("step", Job.suffix): ("job_object_id", "directory_path", "job_name"),
    ("step", Transformation.suffix): ("trans_object_id", "directory_path", "trans_name"),
}
"""The tags for the id, the folder and the name of what is called."""


class Export:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        listed = (each for suffix in SUFFIXES for each in repository.listing("/", suffix, below=True))
        self._by_id = {(each.suffix, each.id): each for each in listed}
        self._incomplete: list[str] = []

    def roots(self, folder: str, suffix: str) -> Iterator[tuple[str, Node]]:
        """Each job or transformation in and below a folder, with its path."""
        for path, content in self._repository.contents(folder, suffix):
            root = self._with_names(content.root)
            for part in _unknown_parts(root):
                self._incomplete.append(f"{path}{suffix}: [{part.get('name')}] of the type {part.get('type')}")
            yield path, root._replace(children=(*_connections_to_add(content), *root.children))

    def write(self, stream: BinaryIO, folder: str, kinds: Sequence[type[Job | Transformation]]) -> None:
        """As one document, like that of Spoon's export."""
        stream.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<repository>\n')
        for kind in kinds:
            stream.write(f"<{kind.kind}s>\n".encode())
            for _, root in self.roots(folder, kind.suffix):
                stream.write(xml.serialized(root, declaration=False))
            stream.write(f"</{kind.kind}s>\n".encode())
        stream.write(b"</repository>\n")

    @property
    def complaint(self) -> str:
        """Names the steps and entries whose attributes could only be copied as they are."""
        heading = "Spoon will open these without their settings, since pykitchen does not know their types:"
        return "\n  ".join([heading, *self._incomplete]) if self._incomplete else ""

    def _with_names(self, node: Node) -> Node:
        """An id means nothing outside the repository."""
        if node.tag in (Job.kind, Transformation.kind, "entries"):
            return node._replace(children=tuple(map(self._with_names, node.children)))
        if node.get("specification_method") != "rep_ref":
            return node
        for (tag, suffix), (id_tag, folder_tag, name_tag) in _REFERENCES.items():
            called = self._by_id.get((suffix, node.get(id_tag)))
            if called and node.tag == tag:
                place = Node(folder_tag, called.folder), Node(name_tag, called.name)
                return node.but(Node("specification_method", "rep_name"), Node(id_tag), *place)
        return node


def _unknown_parts(root: Node) -> Iterator[Node]:
    for group, path in ((registry.STEPS, "step"), (registry.ENTRIES, "entries/entry")):
        yield from (part for part in root.all(path) if not is_known(group, part))


def _connections_to_add(content: Content) -> list[Node]:
    """Those that are named anywhere in it, as a script may do. If a variable names one, that could be any."""
    texts = list(_texts(content.root))
    named = "\n".join(text for _, text in texts).lower()
    any_may_be_meant = any(tag == "connection" and unresolved(text) for tag, text in texts)
    own = {node.get("name").lower() for node in content.root.all("connection")}
    others = [node for node in content.connections if node.get("name").lower() not in own]
    return [node for node in others if any_may_be_meant or node.get("name").lower() in named]


def _texts(node: Node) -> Iterator[tuple[str, str]]:
    yield node.tag, node.text
    for child in node.children:
        yield from _texts(child)
