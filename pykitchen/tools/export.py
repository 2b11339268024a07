"""Kitchen's `-export`: a job and all that it calls, in one zip file from which it runs."""

import zipfile
from collections.abc import Collection

from pykitchen.core.variables import Variables
from pykitchen.engine import preflight
from pykitchen.engine.namespaces import at_top
from pykitchen.engine.plan import plan_of
from pykitchen.model import xml
from pykitchen.model.definitions import Definition
from pykitchen.model.library import Library, SubFile
from pykitchen.model.xml import Node
from pykitchen.storage import File


def export(job: Definition, variables: Variables, library: Library, archive: File) -> str:
    """Gives the URL that runs the exported job. Calls are pointed into the archive; data files stay where they are."""
    names = {job: job.file.name}
    pending = [(job, variables)]
    with archive.replace() as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as zipped:
        for definition, variables in pending:
            pointed: dict[int, Node] = {}
            for part in plan_of(definition).live:
                for reference in preflight.checked(definition, part, variables).settings.find(SubFile):
                    called = library.called(reference.kind, reference)
                    if called not in names:
                        names[called] = _free_name(called.file.name, names.values())
                        pending.append((called, at_top(called, variables, variables).variables))
                    pointed[id(part.node)] = _pointed_at(part.node, names[called])
            root = _with(definition.root, pointed)
            root = root._replace(children=(*definition.shared_connections, *root.children))
            zipped.writestr(names[definition], xml.serialized(root))
    return f"zip:{archive.url}!/{names[job]}"


def _free_name(name: str, taken: Collection[str]) -> str:
    return f"{len(taken)}_{name}" if name.lower() in map(str.lower, taken) else name


def _pointed_at(part: Node, name: str) -> Node:
    new = {"specification_method": "filename", "filename": f"${{Internal.Entry.Current.Directory}}/{name}"}
    kept = (child for child in part.children if child.tag not in new)
    return part._replace(children=(*kept, *(Node(tag, text) for tag, text in new.items())))


def _with(node: Node, replacements: dict[int, Node]) -> Node:
    children = (replacements.get(id(child)) or _with(child, replacements) for child in node.children)
    return node._replace(children=tuple(children))
