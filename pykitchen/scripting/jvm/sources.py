"""The user's class bodies as Java files, and what they use that is not available."""

import functools
import re
from collections.abc import Iterator

import tree_sitter_java
from tree_sitter import Language, Node, Parser

from pykitchen.core import system
from pykitchen.core.errors import NotInstalled, Unsupported
from pykitchen.scripting.jvm import jdk
from pykitchen.scripting.trees import Edits, field, text, walk

_LANGUAGE = Language(tree_sitter_java.language())
_KETTLE = re.compile(r"org\.pentaho\.di(?:\.[a-z]\w*)*(?:\.(?=[A-Z])|$)")
_IN_JDK = re.compile(
    r"java\.|javax\.(?!mail|servlet|xml\.bind|jms|ws)|org\.(?:w3c\.dom|xml\.sax|ietf)|(?:com\.)?sun\.|jdk\."
)
_KETTLES_OWN = re.compile(
    r"Kettle\w+|Database(?:Meta)?|Repository\w*|Result(?:File)?|RowMetaAndData|XMLHandler|ValueMeta\w+|Variables|Encr"
    r"|(?:Job|Step)Meta|StepInterface|BaseStep\w*|UserDefinedJavaClassMeta"
)
"""Classes that wildcard imports bring in from Kettle. Those of the row API are not missing."""
_OF_OBJECT = ("equals", "hashCode", "toString", "getClass", "wait", "notify", "notifyAll")
_API_GETTERS = ("get", "getTrans", "getTransMeta", "getStepMeta", "getParentJob", "getInputRowMeta")
_DOTTED = ("scoped_identifier", "scoped_type_identifier", "field_access")


def java_file(name: str, body: str, is_main: bool) -> str:
    """Lines keep their numbers. All of Kettle's packages become the package `kettle`."""
    root = _parsed(body)
    edits = Edits(body.encode())
    start = max((node.end_byte for node in root.children if node.type == "import_declaration"), default=0)
    edits.span(0, 0, "import kettle.*; ")
    for node in walk(root, lambda node: node.type not in _DOTTED):
        if node.type in _DOTTED and (package := _KETTLE.match(text(node))):
            own_package = "kettle." if package[0].endswith(".") else "kettle"
            edits.span(node.start_byte, node.start_byte + package.end(), own_package)
        elif node.type == "escape_sequence" and not re.match(r"""\\[btnfru0-7"'\\]""", text(node)):
            edits.replace(node, text(node)[1:])  # older Janinos drop the backslash of an unknown escape
    constructor = f"extends TransformClassBase {{ public {name}() throws Exception {{}}" if is_main else "{"
    edits.span(start, start, f" public class {name} {constructor} ")
    return edits.applied().decode() + "\n}\n"


def check(*bodies: str) -> None:
    if names := dict.fromkeys(name for body in bodies for name in missing(body)):
        hint = f"Jars are looked for in lib/, or where {jdk.LIBRARIES} says"
        only_jars = all("." in name and not name.startswith("org.pentaho.") for name in names)
        kind = NotInstalled if only_jars else Unsupported
        raise kind(f"The class uses Java that is not available: {', '.join(names)}. {hint}")
    jdk.tool("javac")


@system.remembered
def missing(body: str) -> tuple[str, ...]:
    return tuple(_missing(list(walk(_parsed(body)))))


def _parsed(body: str) -> Node:
    return Parser(_LANGUAGE).parse(body.encode()).root_node


@functools.cache
def _api() -> tuple[set[str], set[str]]:
    """The names of its classes and of their methods."""
    files = list(jdk.API.glob("*.java"))
    methods = (name for file in files for name in re.findall(r"public [^=(]*?(\w+)\(", file.read_text("utf-8")))
    return {file.stem for file in files}, {*methods, *_OF_OBJECT}


def _missing(nodes: list[Node]) -> Iterator[str]:
    classes, methods = _api()
    imports = [text(node.named_children[0]) for node in nodes if node.type == "import_declaration"]
    own = {text(node.child_by_field_name("name")) for node in nodes if node.type.endswith("_declaration")}
    own |= {path.rpartition(".")[2] for path in imports}
    has_static_import = any(node.type == "import_declaration" and node.children[1].type == "static" for node in nodes)
    for path in imports:
        if not _can_be_imported(path, has_static_import):
            yield path
    for node in nodes:
        if node.type in _DOTTED and (package := _KETTLE.match(text(node))):
            name = text(node)[package.end() :]
            if name.isidentifier() and name not in classes:
                yield text(node)
        elif node.type in ("type_identifier", "identifier") and _KETTLES_OWN.fullmatch(text(node)):
            is_class = node.type == "type_identifier" or (node.next_sibling and node.next_sibling.type == ".")
            if is_class and text(node) not in classes | own:
                yield text(node)
        elif node.type == "method_invocation" and not has_static_import and _is_on_api(node, classes - own):
            name = text(field(node, "name"))
            if name not in methods | own:
                yield f"{name}()"


def _can_be_imported(path: str, may_be_member: bool) -> bool:
    if _KETTLE.match(path) or _IN_JDK.match(path) or path in jdk.jar_contents():
        return True
    owner = path.rpartition(".")[0]
    return may_be_member and owner != "" and owner in jdk.jar_contents()


def _is_on_api(call: Node, classes: set[str]) -> bool:
    """Whether the text shows that the method is looked for in the row API."""
    holder = call.child_by_field_name("object")
    if holder is None:
        ancestor = call.parent
        while ancestor and ancestor.type != "class_body":
            ancestor = ancestor.parent
        return ancestor is None
    if holder.type == "method_invocation":
        name = text(field(holder, "name"))
        return name in _API_GETTERS and _is_on_api(holder, classes)
    return text(holder) in ("parent", "data.outputRowMeta", "data.inputRowMeta", *classes)
