"""A file and all that it calls, in one zip from which it runs: for `-export`, and for a slave server."""

import io
import zipfile
from collections.abc import Collection, Mapping

from pykitchen.core.errors import Unsupported
from pykitchen.core.variables import Variables
from pykitchen.engine.namespaces import at_top
from pykitchen.engine.plan import plan_of
from pykitchen.model import xml
from pykitchen.model.definitions import Definition, Part
from pykitchen.model.library import Library, SubFile
from pykitchen.model.xml import Node
from pykitchen.storage import File


def export(job: Definition, variables: Variables, library: Library, archive: File) -> str:
    """Kitchen's `-export`. Gives the URL that runs the exported job."""
    files = exported(job, variables, library)
    with archive.replace() as stream:
        stream.write(zipped(files))
    return f"zip:{archive.url}!/{next(iter(files))}"


def exported(top: Definition, variables: Variables, library: Library, for_server: bool = False) -> dict[str, bytes]:
    """By name, with the top file first. Calls are pointed at these names; data files stay where they are.

    What is `for_server` may hold steps and entries that cannot run here.
    """
    names = {top: top.file.name}
    files = {}
    pending = [(top, variables)]
    for definition, variables in pending:
        pointed: dict[int, Node] = {}
        for part in plan_of(definition).live:
            for reference in _references(definition, part, variables, for_server):
                called = library.called(reference.kind, reference)
                if called not in names:
                    names[called] = _free_name(called.file.name, names.values())
                    pending.append((called, at_top(called, variables, variables).variables))
                pointed[id(part.node)] = _pointed_at(part.node, names[called])
        files[names[definition]] = xml.serialized(_with(self_contained(definition), pointed))
    return files


def zipped(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()


def self_contained(definition: Definition) -> Node:
    """With the shared connections in place of its own, and with its true folder in the repository."""
    root = definition.root
    connections: dict[str, Node] = {}
    for node in (*definition.shared_connections, *root.all("connection")):
        connections.setdefault(node.get("name").lower(), node)
    others = [child for child in root.children if child.tag != "connection"]
    root = root._replace(children=(*connections.values(), *others))
    if definition.repository_folder is None:
        return root
    folder = {"directory": definition.repository_folder}
    if definition.header is definition.root:
        return _with_texts(root, folder)
    return _with(root, {id(definition.header): _with_texts(definition.header, folder)})


def _references(definition: Definition, part: Part, variables: Variables, for_server: bool) -> list[SubFile]:
    try:
        return list(plan_of(definition)[part].load(variables, provisional=True).settings.find(SubFile))
    except Unsupported:
        if for_server:
            return []
        raise


def _free_name(name: str, taken: Collection[str]) -> str:
    return f"{len(taken)}_{name}" if name.lower() in map(str.lower, taken) else name


def _pointed_at(part: Node, name: str) -> Node:
    new = {"specification_method": "filename", "filename": f"${{Internal.Entry.Current.Directory}}/{name}"}
    return _with_texts(part, new)


def _with_texts(node: Node, texts: Mapping[str, str]) -> Node:
    kept = (child for child in node.children if child.tag not in texts)
    return node._replace(children=(*kept, *(Node(tag, text) for tag, text in texts.items())))


def _with(node: Node, replacements: dict[int, Node]) -> Node:
    children = (replacements.get(id(child)) or _with(child, replacements) for child in node.children)
    return node._replace(children=tuple(children))
