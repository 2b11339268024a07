"""An xlsx file as what it is: a Zip archive of XML parts that refer to each other."""

import io
import itertools
import posixpath
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, BinaryIO
from urllib.parse import unquote

from lxml import etree

Element = etree._Element

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
RELATION_ID = f"{{{RELATIONS}}}id"
CONTENT_TYPE = "application/vnd.openxmlformats-officedocument."

_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPES = "[Content_Types].xml"
_FASTEST = 1
_LARGEST_PLAIN_PART = 2_000_000_000


def parsed(xml: bytes | str) -> Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))


def serialised(element: Element) -> bytes:
    return etree.tostring(element, encoding="UTF-8", xml_declaration=True, standalone=True)


def add(parent: Element, tag: str, /, **attributes: object) -> Element:
    """A new last child, in its parent's namespace."""
    name = f"{{{etree.QName(parent).namespace}}}{tag}"
    return etree.SubElement(parent, name, {key: str(value) for key, value in attributes.items()})


def child(parent: Element, tag: str, order: str) -> Element:
    """The child with this tag. A missing one is made, where the schema's `order` of tags demands."""
    found = parent.find(f"{{*}}{tag}")
    if found is None:
        tags = order.split()
        before = [n + 1 for n, each in enumerate(parent) if etree.QName(each).localname in tags[: tags.index(tag)]]
        found = add(parent, tag)
        parent.insert(max(before, default=0), found)
    return found


def remove(elements: Iterable[Element]) -> None:
    for element in list(elements):
        if (parent := element.getparent()) is not None:
            parent.remove(element)


class Package:
    """Parts that are not asked for are copied as they are. The part "" is the package itself."""

    def __init__(self, content: bytes | None) -> None:
        self.archive = zipfile.ZipFile(io.BytesIO(content)) if content else zipfile.ZipFile(io.BytesIO(), "w")
        self._spellings = {_folded(name): name for name in self.archive.namelist()}
        self.changed: dict[str, Element | bytes | IO[bytes]] = {}
        if not content:
            types = parsed(f'<Types xmlns="{_PACKAGE}/content-types"/>')
            self.changed[_TYPES] = types
            add(
                types,
                "Default",
                Extension="rels",
                ContentType="application/vnd.openxmlformats-package.relationships+xml",
            )
            add(types, "Default", Extension="xml", ContentType="application/xml")

    def __contains__(self, part: str) -> bool:
        return part in self.changed or part in self.archive.NameToInfo

    def open(self, part: str) -> IO[bytes]:
        content = self.changed.get(part)
        if content is None:
            return self.archive.open(part)
        if isinstance(content, bytes):
            return io.BytesIO(content)
        if isinstance(content, Element):
            return io.BytesIO(serialised(content))
        content.seek(0)
        return content

    def xml(self, part: str) -> Element:
        """The part, to read or change."""
        content = self.changed.get(part)
        if not isinstance(content, Element):
            content = self.changed[part] = parsed(self.open(part).read())
        return content

    def create(self, owner: str, kind: str, name: str, content_type: str, content: bytes) -> tuple[str, str]:
        """Add a part that `owner` refers to. Returns its name and the id of the reference."""
        part = self._add(name, CONTENT_TYPE + content_type, content)
        target = posixpath.relpath(f"/{part}", f"/{posixpath.dirname(owner)}")
        return part, self.relate(owner, kind, target)

    def relate(self, owner: str, kind: str, target: str, **attributes: str) -> str:
        relations = self.relations(owner)
        identity = self._free_id(relations)
        add(relations, "Relationship", Id=identity, Type=f"{RELATIONS}/{kind}", Target=target, **attributes)
        return identity

    def relations(self, owner: str) -> Element:
        part = _relations_of(owner)
        if part not in self:
            self.changed[part] = f'<Relationships xmlns="{_PACKAGE}/relationships"/>'.encode()
        return self.xml(part)

    def related(self, owner: str, kind: str = "") -> Iterator[tuple[Element, str]]:
        """The references from a part to others, or to those of one kind, each with that part."""
        if _relations_of(owner) not in self:
            return
        for relation in list(self.relations(owner)):
            if relation.get("TargetMode") == "External" or (kind and _kind(relation) != kind):
                continue
            path = posixpath.join("/", posixpath.dirname(owner), relation.get("Target", ""))
            part = posixpath.normpath(path).lstrip("/")
            if part not in self:
                part = self._spellings.get(_folded(part), part)
            yield relation, part

    def copy_relations(self, source: str, target: str) -> None:
        """Give a part copies of all that another refers to, except tables, whose names must be unique."""
        self.changed[_relations_of(target)] = serialised(self.relations(source))
        remove(relation for relation in self.relations(target) if _kind(relation) in ("table", "pivotTable"))
        for relation, part in self.related(target):
            if _kind(relation) != "image" and part in self:
                types = (each.get("ContentType") for each in self.xml(_TYPES) if each.get("PartName") == f"/{part}")
                copy = self._add(part, next(types, None), self.open(part).read())
                relation.set("Target", f"/{copy}")
                self.copy_relations(part, copy)

    def save(self, stream: BinaryIO) -> None:
        """Parts that nothing refers to any more are left out."""
        parts = self._parts_in_use()
        kept = set(map(_folded, parts))
        remove(each for each in self.xml(_TYPES) if _folded(each.get("PartName", "/")[1:]) not in kept)
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=_FASTEST) as archive:
            for part in [_TYPES, *parts[1:]]:
                with self.open(part) as source:
                    size = source.seek(0, io.SEEK_END) if part in self.changed else self.archive.getinfo(part).file_size
                    source.seek(0)
                    with archive.open(part, "w", force_zip64=size > _LARGEST_PLAIN_PART) as target:
                        shutil.copyfileobj(source, target, 1 << 20)

    def _parts_in_use(self) -> list[str]:
        """The package, all that it leads to, and their lists of references."""
        parts = [""]
        for owner in parts:  # the list grows as it is walked
            for _, part in self.related(owner):
                if part not in parts and part in self:
                    parts.append(part)
        lists = [_relations_of(part) for part in parts]
        return parts + [part for part in lists if part in self and len(self.xml(part))]

    def _is_free(self, part: str) -> bool:
        return part not in self and _folded(part) not in self._spellings

    def _add(self, name: str, content_type: str | None, content: bytes) -> str:
        stem, suffix = posixpath.splitext(name)
        numbered = (f"{stem.rstrip('0123456789')}{number}{suffix}" for number in itertools.count(1))
        part = next(filter(self._is_free, itertools.chain([name], numbered)))
        self.changed[part] = content
        if content_type:
            add(self.xml(_TYPES), "Override", PartName=f"/{part}", ContentType=content_type)
        return part

    @staticmethod
    def _free_id(relations: Element) -> str:
        """Ids are handed out in rising order, so after the first only the last one has to be looked at."""
        last = next(reversed(relations), relations).get("Id", "")
        if last.startswith("own"):
            return f"own{int(last[3:]) + 1}"
        taken = [int(each.get("Id", "")[3:]) for each in relations if each.get("Id", "").startswith("own")]
        return f"own{max(taken, default=0) + 1}"


def _folded(part: str) -> str:
    """Names of parts ignore case, and some programs spell one in two ways."""
    return unquote(part).lower()


def _relations_of(owner: str) -> str:
    folder, name = posixpath.split(owner)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _kind(relation: Element) -> str:
    return relation.get("Type", "").rpartition("/")[2]
