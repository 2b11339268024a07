"""Get data from XML: a row for each node that the loop's XPath finds.

>>> write("order.xml", '<order><line count="3"><item>nut</item></line><line count="2"><item>bolt</item></line></order>')
>>> item = {"name": "item", "xpath": "item", "type": "String"}
>>> count = {"name": "count", "xpath": "@count", "type": "Integer"}
>>> show(step("getXMLData", file={"name": "order.xml"}, loopxpath="/order/line", fields={"field": [item, count]}))
item | count
nut | 3
bolt | 2
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from typing import Any

import polars as pl
from lxml import etree

from pykitchen.api import Column, File, KettleError, Trim, Type, tag
from pykitchen.core import system
from pykitchen.formats.field_format import SharedTags
from pykitchen.formats.text.typed import injection_keys
from pykitchen.formats.xml import documents, xpath
from pykitchen.formats.xml.schema import problem_by_own_grammar
from pykitchen.formats.xml.xpath import Names, Node
from pykitchen.toolkit.files.documents import (
    DocumentField,
    DocumentInput,
    DocumentTags,
    RepeatableField,
    Source,
    Values,
)
from pykitchen.toolkit.files.selection import FileFields, FileList
from pykitchen.values import sizes, text

LARGE_FILE = 16 << 20
"""A larger file is streamed even without a prune path, if the paths allow that."""
_PIECE = 2000
_GAP = "\ufdd0"
"""Parts the values that are fetched in one go. It is a non-character."""
_PLAIN_LOOP = re.compile(r"(/[^\W\d][\w.:\-]*)+")
_PLAIN_PATH = re.compile(r"(?:\.\.?/|[^\W\d][\w.:\-]*(?:\[\d+\])?/)*(?:\.\.?|text\(\)|@?[^\W\d][\w.:\-]*(?:\[\d+\])?)")
_TOKEN = re.compile(r"@_([^-]*)-")

Reader = Callable[[etree._Element], Sequence[str | None]]


class Result(Enum):
    VALUE = "valueof"
    XML = "singlenode"


_FIELD_KEYS = injection_keys("INPUTFIELD_", grouping="GROUPING", repeat="REPEAT")
_FILE_KEYS = {
    "names": "FILE_PATH", "wildcards": "FILE_INCLUDE_MASK", "exclusions": "FILE_EXCLUDE_MASK",
    "subfolders": "FILE_INCLUDE_SUBFOLDERS",
}  # fmt: skip
_FILE_FIELD_KEYS = {
    "short_name": "SHORT_FILE_FIELDNAME", "modified": "FILE_MODIFICATION_FIELDNAME", "url": "FILE_URI_NAME_FIELDNAME",
}  # fmt: skip
_KEYS = {
    "in_field": "IN_FIELD", "is_file": "IN_FILE", "is_url": "READ_URL", "limit": "ROWLIMIT",
    "skip_empty": "IGNORE_EMPTY_FILES", "allow_no_file": "IGNORE_MISSING_FILES",
    "add_number": "INCLUDE_ROWNUMBER", "added_number": "ROWNUMBER_FIELD",
}  # fmt: skip


class Files(FileList, SharedTags, inject=_FILE_KEYS):
    pass


class AddedFields(FileFields, SharedTags, inject=_FILE_FIELD_KEYS):
    pass


class PathField(RepeatableField, inject=_FIELD_KEYS):
    xpath: str = tag("xpath", "Its XPath from the loop's node.", variables=True, inject="INPUTFIELD_XPATH")
    element_type: str = tag(
        "element_type", "`attribut` if the last name is an attribute's.", inject="INPUTFIELD_ELEMENT_TYPE"
    )
    result: Result = tag("result_type", "The node's text, or its XML.", inject="INPUTFIELD_RESULT_TYPE")

    @property
    def path(self) -> str:
        head, slash, last = self.xpath.rpartition("/")
        if self.element_type.lower().startswith("attribut") and not last.startswith("@"):
            return f"{head}{slash}@{last}"
        return self.xpath


class Settings(DocumentTags, SharedTags, inject=_KEYS):
    no_effect = ("encoding",)

    files: Files = tag("file", "The files.")
    source: str = tag("XmlField", "The field that does.", inject="XML_FIELD")
    file_fields: AddedFields = tag(".", "Fields that describe the file.")
    fields: tuple[PathField, ...] = tag("fields/field", "The fields to add.")
    loop: str = tag("loopxpath", "The XPath of the nodes that become rows.", variables=True, inject="LOOP_XPATH")
    prune: str = tag("prunePath", "Elements that are dropped once read.", variables=True, inject="PRUNE_PATH")
    any_default: bool = tag(
        "namespaceaware", "Names without a prefix match in a default namespace.", inject="NAMESPACE_AWARE"
    )
    ignore_comments: bool = tag("ignorecomments", "Comments are dropped.", inject="IGNORE_COMMENTS")
    validating: bool = tag("validating", "The document must fit its own DTD or schema.", inject="VALIDATE")
    tokens: bool = tag("usetoken", "`@_name-` in a path stands for an earlier field's value.", inject="USE_TOKENS")


class GetXmlData(DocumentInput[Settings]):
    injection_replaces_lists = True
    ignored_injection_keys = ("ENCODING",)
    error_code = "GetXMLData001"
    rejects_documents = False

    def start(self) -> None:
        settings = self.settings
        if not settings.loop:
            raise KettleError("The loop's XPath is empty")
        self.loop = _absolute(settings.loop)
        self.xpath = xpath.Compiler()
        self.missing = None if system.switch("KETTLE_XML_MISSING_TAG_YIELDS_NULL_VALUE") else ""
        self.paths = [field.path for field in settings.fields]
        self.readers: dict[tuple[Names, str], Reader] = {}

    def column(self, field: DocumentField, cells: Values) -> Column:
        texts = text.trimmed(pl.Series(cells, dtype=pl.String), field.trim)
        read_as = field.field.but(trim=Trim.NONE, currency="")  # Kettle reads the locale's sign, and prints the field's
        return Column.parsed(read_as, texts).but(currency=field.currency)

    def cells(self, source: Source) -> Iterator[Sequence[Sequence[Any]]]:
        if isinstance(source, File) and not self.opened(source):
            return
        if isinstance(source, File) and (path := self._streamed_path(source)):
            rows = self._streamed(source, path)
        else:
            rows = self._whole(source or "")
        for piece in filter(None, sizes.gathered_from(rows, _PIECE)):
            yield list(zip(*piece, strict=True)) or [piece]

    def _whole(self, source: File | str) -> Iterator[Sequence[str | None]]:
        settings = self.settings
        tree = documents.parse(source, comments=not settings.ignore_comments)
        if settings.validating and (problem := problem_by_own_grammar(source, tree)):
            raise KettleError(problem)
        root = tree.getroot()
        names = Names.of(root, settings.any_default)
        if self.loop.strip() in ("/", "/."):
            return iter([self._reader(names, "/")(root)])
        return self._rows(self.xpath.evaluate(self.loop, names, root), names)

    def _streamed_path(self, file: File) -> str | None:
        """The elements that can be read one at a time."""
        settings = self.settings
        prune = _absolute(settings.prune.strip())
        if settings.validating:
            return None
        if _PLAIN_LOOP.fullmatch(prune) and f"{self.loop}/".startswith(f"{prune}/") and not settings.in_field:
            return prune
        stay_inside = all(_PLAIN_PATH.fullmatch(path) and ".." not in path for path in self.paths)
        if not stay_inside or not _PLAIN_LOOP.fullmatch(self.loop):
            return None
        status = file.status()
        return self.loop if status and status.size > LARGE_FILE else None

    def _streamed(self, file: File, path: str) -> Iterator[Sequence[str | None]]:
        last, *above = reversed(path.split("/")[1:])
        test = "/".join([f"self::{last}", *(f"parent::{name}" for name in above)]) + "[not(parent::*)]"
        names = None
        inner = self.loop.removeprefix(path)
        for element in documents.streamed(file, last.rpartition(":")[2], not self.settings.ignore_comments):
            names = names or Names.of(element.getroottree().getroot(), self.settings.any_default)
            if self.xpath.evaluate(test, names, element):
                nodes = self.xpath.evaluate(f".{inner}", names, element) if inner else [element]
                yield from self._rows(nodes, names)
                documents.discard(element)

    def _rows(self, nodes: Iterable[Node], names: Names) -> Iterator[Sequence[str | None]]:
        if not isinstance(nodes, list):
            raise KettleError(f"The loop's XPath [{self.loop}] gives a value, not nodes")
        read = self._reader(names, "")
        for node in nodes:
            if isinstance(node, str):
                element, start = xpath.context(node)
                yield self._reader(names, start)(element)
            else:
                yield read(node)

    def _reader(self, names: Names, start: str) -> Reader:
        if (names, start) not in self.readers:
            self.readers[names, start] = self._new_reader(names, start)
        return self.readers[names, start]

    def _new_reader(self, names: Names, start: str) -> Reader:
        """Plain paths are evaluated in one call, and the others one by one."""
        fields = self.settings.fields
        plain = [
            self.missing is not None and field.result == Result.VALUE and bool(_PLAIN_PATH.fullmatch(path))
            for field, path in zip(fields, self.paths, strict=True)
        ]
        others = [position for position, is_plain in enumerate(plain) if not is_plain]
        together = self._concatenation(plain, names, start) if any(plain) else None

        def read(element: etree._Element) -> Sequence[str | None]:
            row: list[Any] = together(element).split(_GAP) if together else []  # type: ignore[union-attr,arg-type]
            rest: Iterable[int] = others
            if len(row) != len(fields):
                row = [None] * len(fields)
                rest = range(len(fields))
            for position in rest:
                row[position] = self._value(position, element, names, start, row)
            return row

        return read

    def _concatenation(self, plain: list[bool], names: Names, start: str) -> etree.XPath | None:
        """An XPath for the texts of all fields, with a gap between them. Those that are not plain are empty."""
        parts = []
        for path, is_plain in zip(self.paths, plain, strict=True):
            parts.append(xpath.adapted(path, names, start) if is_plain else "''")
        try:
            return self.xpath.compiled("concat(" + f",'{_GAP}',".join(parts) + ",'')", names)
        except etree.XPathError:
            return None  # the path at fault is named when it is evaluated alone

    def _value(self, position: int, element: etree._Element, names: Names, start: str, row: list[Any]) -> str | None:
        path = self.paths[position]
        values: dict[str, str] = {}

        def variable(token: re.Match[str]) -> str:
            for earlier, field in enumerate(self.settings.fields[:position]):
                if field.name.lower() == token[1].lower():
                    values[f"v{earlier}"] = self._token_text(field, row[earlier])
                    return f"$v{earlier} "
            return token[1]

        if self.settings.tokens:
            path = _TOKEN.sub(variable, path)
        found = self.xpath.evaluate(path, names, element, start, **values)
        if found == []:
            return self.missing
        return _as_xml(found) if self.settings.fields[position].result == Result.XML else xpath.string(found)

    def _token_text(self, field: PathField, cell: str | None) -> str:
        if field.field.type == Type.STRING and field.trim == Trim.NONE:
            return cell or ""
        return self.column(field, [cell]).java_texts()[0] or ""


def _absolute(path: str) -> str:
    return path if path.startswith("/") else f"/{path}"


def _as_xml(found: Any) -> str:
    node = found[0] if isinstance(found, list) else found
    if isinstance(node, etree._Element):
        return etree.tostring(node, encoding="unicode", with_tail=False)
    name = getattr(node, "attrname", None)
    return f'{name.rpartition("}")[2]}="{node}"' if name else xpath.string(node)
