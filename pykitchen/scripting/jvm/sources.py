"""The user's class bodies as Java files, and what they use that is not available."""

import re
from collections import defaultdict
from collections.abc import Iterator

import tree_sitter_java
from tree_sitter import Language, Node, Parser

from pykitchen.core import system
from pykitchen.core.errors import Unsupported
from pykitchen.jvm import installation, jars
from pykitchen.scripting.jvm import stand_ins
from pykitchen.scripting.trees import Edits, field, text, walk

_LANGUAGE = Language(tree_sitter_java.language())
_KETTLE = re.compile(r"org\.pentaho\.di(?:\.[a-z]\w*)*(?:\.(?=[A-Z])|$)")
_VFS = re.compile(r"org\.apache\.commons\.vfs2?(?:\.(?=[A-Z])|$)")
_KETTLES_OWN = re.compile(
    r"Kettle\w+|Database(?:Meta)?|Repository\w*|Result(?:File)?|RowMetaAndData|XMLHandler|ValueMeta\w+|Variables|Encr"
    r"|(?:Job|Step)Meta|StepInterface|BaseStep\w*|UserDefinedJavaClassMeta"
)
"""Classes that wildcard imports bring in from Kettle. Those of the row API are not missing."""
_OF_OBJECT = {"equals", "hashCode", "toString", "getClass", "wait", "notify", "notifyAll"}
_API_GETTERS = ("get", "getTrans", "getTransMeta", "getStepMeta", "getParentJob", "getInputRowMeta")
_OF_PROCESS = re.compile(r"(?:java\.lang\.)?System\.(?:exit|getenv)")
_WIDE = frozenset(("Database", "DatabaseMeta", "FileObject", "Job", "Result", "StepMeta", "Trans", "TransMeta"))
"""Kettle's have far more methods than the stand-ins, so calls on their variables are checked too."""
_DOTTED = ("scoped_identifier", "scoped_type_identifier", "field_access")


@system.remembered
def java_file(name: str, body: str, is_main: bool) -> str:
    """Lines keep their numbers. All of Kettle's packages become the package `kettle`."""
    root = _parsed(body)
    edits = Edits(body.encode())
    start = max((node.end_byte for node in root.children if node.type == "import_declaration"), default=0)
    edits.span(0, 0, "import kettle.*; ")
    for node in walk(root, lambda node: node.type not in _DOTTED):
        if node.type == "method_invocation" and _OF_PROCESS.fullmatch(_called(node)):
            edits.replace(field(node, "object"), "kettle.Surroundings")
        elif node.type in _DOTTED and (package := _kettles_package(text(node), body)):
            own_package = "kettle." if package[0].endswith(".") else "kettle"
            edits.span(node.start_byte, node.start_byte + package.end(), own_package)
        elif node.type == "try_statement" and not node.has_error:
            edits.wrap(field(node, "body").children[0], "", _as_if_thrown(node))
        elif node.type == "escape_sequence" and not re.match(r"""\\[btnfru0-7"'\\]""", text(node)):
            edits.replace(node, text(node)[1:])  # older Janinos drop the backslash of an unknown escape
    constructor = f"extends TransformClassBase {{ public {name}() throws Exception {{}}" if is_main else "{"
    edits.span(start, start, f" public class {name} {constructor} ")
    return edits.applied().decode() + "\n}\n"


def check(*bodies: str) -> None:
    names = list(dict.fromkeys(name for body in bodies for name in missing(body)))
    if of_kettle := [name for name in names if "." not in name or _kettles_package(name, "".join(bodies))]:
        raise Unsupported(f"The class uses parts of Kettle that are not available: {', '.join(of_kettle)}")
    if names:
        raise jars.lacking("The class", names)
    installation.require("User defined Java class")


@system.remembered
def missing(body: str) -> tuple[str, ...]:
    return tuple(_missing(list(walk(_parsed(body))), body))


def _parsed(body: str) -> Node:
    return Parser(_LANGUAGE).parse(body.encode()).root_node


def _kettles_package(path: str, body: str) -> re.Match[str] | None:
    """Beside `KettleVFS`, that of Commons VFS counts too, since the files that it gives are stand-ins."""
    return _KETTLE.match(path) or (_VFS.match(path) if "KettleVFS" in body else None)


def _as_if_thrown(attempt: Node) -> str:
    """Statements that seem to throw what it catches. `Exception` and `Throwable` may be caught anyway."""
    clauses = [child for child in attempt.children if child.type == "catch_clause"]
    types = [node for clause in clauses for node in walk(clause.named_children[0]) if node.type == "catch_type"]
    names = [_KETTLE.sub("kettle.", text(each)) for caught in types for each in caught.named_children]
    return "".join(
        f"kettle.Surroundings.<{name}>mayThrow();" for name in names if name not in ("Exception", "Throwable")
    )


def _called(call: Node) -> str:
    return f"{text(call.child_by_field_name('object'))}.{text(field(call, 'name'))}"


def _missing(nodes: list[Node], body: str) -> Iterator[str]:
    classes, methods = stand_ins.names()
    imports = [text(node.named_children[0]) for node in nodes if node.type == "import_declaration"]
    declared = {text(node.child_by_field_name("name")) for node in nodes if node.type.endswith("_declaration")}
    own = declared | {path.rpartition(".")[2] for path in imports}
    has_static_import = any(node.type == "import_declaration" and node.children[1].type == "static" for node in nodes)
    kettles = classes - {path.rpartition(".")[2] for path in imports if not _kettles_package(path, body)} - declared
    holders = kettles | _variables_of(kettles, nodes)
    for path in imports:
        if not (_kettles_package(path, body) or _can_be_imported(path, has_static_import)):
            yield path
    for node in nodes:
        if node.type in _DOTTED and (package := _kettles_package(text(node), body)):
            name = text(node)[package.end() :]
            if name.isidentifier() and name not in classes:
                yield text(node)
        elif node.type in ("type_identifier", "identifier") and _KETTLES_OWN.fullmatch(text(node)):
            is_class = node.type == "type_identifier" or (node.next_sibling and node.next_sibling.type == ".")
            if is_class and text(node) not in classes | own:
                yield text(node)
        elif node.type == "method_invocation" and not has_static_import and _is_on_api(node, holders):
            name = text(field(node, "name"))
            if name not in methods | own | _OF_OBJECT:
                yield f"{name}()"


def _variables_of(classes: frozenset[str], nodes: list[Node]) -> set[str]:
    """The names that are declared with one of the types, and with no other."""
    types: defaultdict[str, set[str]] = defaultdict(set)
    for node in nodes:
        if node.type in ("variable_declarator", "formal_parameter", "enhanced_for_statement", "resource"):
            typed = node.parent if node.type == "variable_declarator" and node.parent else node
            types[text(node.child_by_field_name("name"))].add(text(typed.child_by_field_name("type")))
    return {name for name, declared in types.items() if declared <= classes & _WIDE}


def _can_be_imported(path: str, may_be_member: bool) -> bool:
    if installation.is_of_jdk(path) or path in jars.classes() or path in jars.packages():
        return True
    return may_be_member and path.rpartition(".")[0] in jars.classes()


def _is_on_api(call: Node, holders: frozenset[str]) -> bool:
    """Whether the text shows that the method is looked for in the row API."""
    holder = call.child_by_field_name("object")
    if holder is None:
        ancestor = call.parent
        while ancestor and ancestor.type != "class_body":
            ancestor = ancestor.parent
        return ancestor is None
    if holder.type == "method_invocation":
        name = text(field(holder, "name"))
        return name in _API_GETTERS and _is_on_api(holder, holders)
    return text(holder) in ("parent", "data.outputRowMeta", "data.inputRowMeta", *holders)
