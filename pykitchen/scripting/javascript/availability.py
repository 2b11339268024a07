"""Finds the Java classes and methods in a script's text that the runtime lacks, and so takes from the JVM.

It starts no engine.
"""

import functools
import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from tree_sitter import Node

from pykitchen.core.errors import MissingExtra, NotInstalled, Unsupported
from pykitchen.core.zones import zone
from pykitchen.scripting.javascript.syntax import parse
from pykitchen.scripting.trees import field, parts, text, walk

_ADDRESS_SPACE = 2 << 40
"""Under less, V8 takes the largest sandbox that fits, which may leave no room for its other reservations."""
_ROOTS = ("java", "javax", "org", "com", "edu", "net")
_GLOBALS = {
    "_step_": "pykitchen.Step",
    "_entry_": "pykitchen.Entry",
    "parent_job": "pykitchen.Job",
    "previous_result": "pykitchen.Result",
    "rowMeta": "org.pentaho.di.core.row.RowMetaInterface",
}
_RESULTS = {
    "getTrans": "pykitchen.Trans",
    "getTransMeta": "pykitchen.Trans",
    "getParentTrans": "pykitchen.Trans",
    "getParentJob": "pykitchen.Job",
    "getJobMeta": "pykitchen.Job",
    "findDatabase": "pykitchen.DatabaseMeta",
    "getInputRowMeta": _GLOBALS["rowMeta"],
    "getOutputRowMeta": _GLOBALS["rowMeta"],
    "getValueMeta": "org.pentaho.di.core.row.ValueMetaInterface",
    "searchValueMeta": "org.pentaho.di.core.row.ValueMetaInterface",
    "openConnection": "java.net.HttpURLConnection",
    "matcher": "java.util.regex.Matcher",
}
"""The classes of what some methods return. Those in `_MAKERS` return an object of their own class."""
_MAKERS = re.compile(r"get\w*Instance|compile")
_EXTENSION_NAMES = (
    r"\b(?:toSource|uneval|Iterator|JavaAdapter|isXMLName|(?:Array|String) ?\. ?"
    r"(?:slice|join|concat|indexOf|forEach|map|filter|push|substring|split|replace|to\w+Case))"
)
_EXTENSION = re.compile(rf"{_EXTENSION_NAMES}\s*\(|\[[^][;{{}}]+\bfor\b")
_NEW_ZONE = re.compile(r"""^[^/\n]*TimeZone\.setDefault\s*\(\s*[\w.]*getTimeZone\s*\(\s*["']([^"']+)""", re.MULTILINE)
_IMPORTS = re.compile(r"\b(?:JavaImporter|importPackage)$")
_BUILT_IN = {"Array", "Date", "Error", "Function", "JSON", "JavaImporter", "Packages", "RegExp", "XML", "XMLList"}
_MAY_USE_JAVA = re.compile(rf"\b(?:(?:Packages|{'|'.join(_ROOTS)})\s*\.|{'|'.join(_GLOBALS)}|get\w+RowMeta)")


def check(*scripts: str) -> None:
    """Raise `Unsupported` if the scripts use Java that is not available, or if the engine cannot run."""
    if beyond := _beyond_runtime(scripts):
        from pykitchen.scripting.javascript import real_java

        real_java.require(beyond)
    _require_zones(scripts)
    if names := _listed(_rhino_extensions, scripts):
        raise Unsupported(f"The script uses extensions of Rhino that are not available: {names}")
    if not _has_engine():
        raise MissingExtra("JavaScript, whose engine mini-racer runs on Linux from glibc 2.27 on,", "javascript")
    _require_address_space()


def needs_jvm(*scripts: str) -> bool:
    return bool(_beyond_runtime(scripts))


def _beyond_runtime(scripts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for script in scripts for name in missing(script)))


def _listed(find: Callable[[str], Iterable[str]], scripts: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(name for script in scripts for name in find(script)))


def _require_zones(scripts: Iterable[str]) -> None:
    """In Kettle, a script that sets the default zone does so for all steps. Here the run has to have it already."""
    for wanted in _NEW_ZONE.findall("\n".join(scripts)):
        if wanted != zone().id:
            option = f"-Duser.timezone={wanted}"
            raise NotInstalled(
                f"The script makes {wanted} the default zone. Put {option} in PENTAHO_DI_JAVA_OPTIONS", option
            )


def _require_address_space() -> None:
    """V8 ends the process if it cannot reserve addresses. Only Linux limits them."""
    if sys.platform == "linux":
        import resource

        limit, _ = resource.getrlimit(resource.RLIMIT_AS)
        if 0 <= limit < _ADDRESS_SPACE:
            raise Unsupported(
                f"JavaScript cannot run under this limit on virtual memory (`ulimit -v`, {limit >> 20} MB): its engine "
                "reserves over a terabyte of addresses, though it uses little memory. Lift the limit, and bound "
                "the real memory instead, as with `systemd-run -p MemoryMax=4G`."
            )


@functools.lru_cache(maxsize=4096)
def missing(script: str) -> tuple[str, ...]:
    return tuple(_Checker(script).missing) if _MAY_USE_JAVA.search(script) else ()


@functools.lru_cache(maxsize=4096)
def _rhino_extensions(script: str) -> tuple[str, ...]:
    """A name that the script does more with than call it may be its own, or be tested for."""
    if not _EXTENSION.search(script):
        return ()
    root = parse(script)[1]
    words = [text(node) for node in walk(root) if not node.children and node.type not in ("comment", "string_fragment")]
    code = " ".join(words)
    found = Counter(call[1] for call in re.finditer(rf"(?<!function )(?<!lang \. )({_EXTENSION_NAMES}) \(", code))
    names = [name.replace(" ", "") for name, count in found.items() if len(re.findall(rf"\b{name}\b", code)) == count]
    if root.has_error and re.search(r"\[ [^][;{}]+ for (?:each |await )?\(", code):
        names.append("array comprehensions")
    return tuple(names)


@functools.cache
def _has_engine() -> bool:
    import importlib.util

    return importlib.util.find_spec("py_mini_racer") is not None


@functools.cache
def members() -> dict[str, frozenset[str]]:
    """By class. `tools/script_classes.py` writes the file from the runtime."""
    listed = json.loads(Path(__file__).with_name("classes.json").read_bytes())
    return {name: frozenset(names.split()) for name, names in listed.items()}


class _Checker:
    """Follows chains of members from the left. A meaning is a package, a class (also for its objects) or unknown."""

    def __init__(self, script: str) -> None:
        self.missing: dict[str, None] = {}
        self.meanings: dict[int, str] = {}
        self.variables = {"Packages": "", **{root: root for root in _ROOTS}, **_GLOBALS}
        nodes = list(walk(parse(script)[1]))
        targets = [target for node in nodes for target in _targets(node)]
        self.settings = Counter(text(target) for target in targets)
        for name in self.settings:
            self.variables.pop(name, None)
        for node in sorted(nodes, key=lambda node: (node.end_byte, -node.start_byte)):
            if not node.has_error and (meaning := self.meaning(node)) is not None:
                self.meanings[node.id] = meaning
        self.note_imports(script, nodes)

    def note_imports(self, script: str, nodes: list[Node]) -> None:
        """The packages given to a `JavaImporter` count as lacking if the script seems to use a class that is."""
        calls = [node for node in nodes if node.type == "arguments" and _IMPORTS.search(text(node.prev_named_sibling))]
        packages = [path for call in calls for path in map(self.of, parts(call)) if path and path not in members()]
        if not packages:
            return
        known = {name.rpartition(".")[2] for name in members()} | _BUILT_IN | set(self.settings)
        known |= set(re.findall(r"\bfunction\s+(\w+)", script))
        used = (text(node) for node in nodes if node.type == "identifier" and _is_like_class(node))
        if not known.issuperset(used):
            self.missing |= dict.fromkeys(f"{package}.*" for package in packages)

    def of(self, node: Node | None) -> str | None:
        return self.meanings.get(node.id) if node else None

    def meaning(self, node: Node) -> str | None:
        match node.type:
            case "identifier":
                return self.variables.get(text(node))
            case "parenthesized_expression":
                return self.of(parts(node)[0])
            case "member_expression":
                return self.member(self.of(field(node, "object")), text(field(node, "property")))
            case "new_expression":
                return self.made(self.of(field(node, "constructor")))
            case "call_expression":
                return self.result(field(node, "function"))
            case "variable_declarator" | "assignment_expression":
                name = text(node.children[0])
                value = self.of(node.children[-1])
                if value is not None and self.settings[name] == 1:
                    self.variables[name] = value
        return None

    def member(self, owner: str | None, name: str) -> str | None:
        if owner is None:
            return None
        path = f"{owner}.{name}".lstrip(".")
        if path in members() or (owner not in members() and not name[0].isupper()):
            return path
        if name not in members().get(owner, ()):
            self.missing[path] = None
        return None

    def made(self, path: str | None) -> str | None:
        """A short path that is called, such as `net.toFixed()`, is a field's method."""
        if path and path not in members() and (path.count(".") > 1 or path.partition(".")[0] not in _ROOTS):
            self.missing[path] = None
        return path if path in members() else None

    def result(self, function: Node) -> str | None:
        if function.type != "member_expression":
            if text(function).endswith("RowMeta"):
                return _RESULTS.get(text(function))
            return self.made(self.of(function))
        owner = self.of(field(function, "object"))
        name = text(field(function, "property"))
        if owner in members():
            return owner if _MAKERS.fullmatch(name) else _RESULTS.get(name)
        return self.made(self.of(function))


def _is_like_class(name: Node) -> bool:
    """It is written like one, and is made or has a member that strings lack: a field may be written so too."""
    if not re.fullmatch(r"[A-Z]+[a-z]\w*|URL|URI", text(name)) or name.parent is None:
        return False
    member = text(name.parent.child_by_field_name("property"))
    return name.parent.type == "new_expression" or (member != "" and member not in members()["java.lang.String"])


def _targets(node: Node) -> list[Node]:
    """The names that a node gives a value to."""
    if node.type == "formal_parameters":
        return parts(node)
    if node.type == "for_in_statement" and not node.has_error:
        return [field(node, "left")]
    has_value = node.type in ("variable_declarator", "assignment_expression") and node.child_count > 1
    return [node.children[0]] if has_value else []
