"""Settings declared once. Loading, refusal and the reference pages all come from the declaration."""

import dataclasses
import functools
import types
import typing
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, dataclass_transform

from pykitchen.core import redaction
from pykitchen.core.errors import LoadError, Unsupported
from pykitchen.core.variables import Variables, unresolved
from pykitchen.model import passwords
from pykitchen.model.codes import Code
from pykitchen.model.xml import ABSENT, Node, is_yes

T = TypeVar("T")


class Info(str):
    """The name of a step whose rows are read apart from the main input."""


class Target(str):
    """The name of a step that rows are routed to."""


class ConnectionName(str):
    """The name of a database connection."""


class Password(str):
    """Loaded with its variables expanded and its `Encrypted ` form undone."""

    def __init__(self, text: str = "") -> None:
        redaction.remember(text)

    def __repr__(self) -> str:
        return "'***'"


class SecretField(str):
    """The name of a field that may hold a secret, such as a header's value."""

    def __init__(self, name: str = "") -> None:
        redaction.note_handed(name)


class Tag(NamedTuple):
    path: str
    doc: str
    default: Any
    variables: bool
    required: bool
    inject: str
    secret: bool
    code: str | Code


def tag(
    path: str,
    doc: str,
    *,
    default: Any = None,
    variables: bool = False,
    required: bool = False,
    inject: str = "",
    secret: bool = False,
    code: str | Code = "",
) -> Any:
    """Declare a setting.

    path: where it stands, such as `file/name`. `a|b` takes the first that is there. For a nested `Tags` class,
        `.` reads its tags from this same element.
    default: for a missing or empty tag; otherwise "", 0, False, None, () or an enum's first member.
    variables: whether Kettle replaces variables in it.
    inject: its key for metadata injection; `A|B` if it has several.
    secret: the variables in it may hold a token or a key. Those in a `Password` always may.
    code: its attribute in a database repository, if that does not follow from the path (`repositories.layouts`).
    """
    return dataclasses.field(metadata={"tag": Tag(path, doc, default, variables, required, inject, secret, code)})


class Declared(NamedTuple):
    name: str
    tag: Tag
    kind: Any
    """The type of one value, without `| None` or `tuple[..., ...]`."""
    optional: bool
    repeated: bool


PATH_LISTS = {
    "read_directly": "Also honoured",
    "refused": "Refused",
    "no_effect": "No effect",
    "editor_only": "Only for the editor",
    "outdated": "Not read by Kettle",
}
"""The attributes of `Tags` that list paths, each with its title in the reference."""


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(tag,))
class Tags:
    """Base of settings. A setting is a str, bool, int, float, Enum, `Node` or `Tags`; optional, or a tuple of them."""

    refused: ClassVar[Mapping[str, str]] = {}
    """Y/N tags that cannot be honoured when they are on, each with what it asks for."""
    no_effect: ClassVar[tuple[str, ...]] = ()
    """Tags that Kettle reads but that cannot change the result of a run."""
    editor_only: ClassVar[tuple[str, ...]] = ()
    """Tags that only Spoon uses."""
    outdated: ClassVar[tuple[str, ...]] = ()
    """Tags that files hold, but that neither Kettle 9.3 nor 10 reads."""
    read_directly: ClassVar[tuple[str, ...]] = ()
    """Tags that are honoured without being a setting, such as numbered ones: code reads them from the `Node`."""
    stored_as: ClassVar[Mapping[str, str | Code]] = {}
    """By path, the `code` of a tag that is no setting, or of one that this class stores otherwise than its other users.

    `[]` marks a list that no setting declares. The path `""` takes the codes that stand for no tag.
    """

    def __init_subclass__(cls) -> None:
        """Without an `__init__` of its own: compiling one for each class is a noticeable part of a small job."""
        dataclasses.dataclass(init=False, kw_only=True, eq=False, repr=False)(cls)

    def __init__(self, **settings: Any) -> None:
        vars(self).update(settings)

    def validate(self) -> None:
        """Raise `Unsupported` for a combination of settings that cannot be honoured."""

    def against(self, called: Any) -> Iterable[Unsupported]:
        """What cannot be honoured, given the job or transformation that these settings refer to."""
        return ()

    @classmethod
    def from_repository(cls, node: Node) -> Node:
        """Mend the tags that were made of a database repository's attributes, where one depends on another."""
        return node

    @classmethod
    def load(cls, node: Node, variables: Variables, provisional: bool = False) -> Self:
        """Read the settings. If `provisional`, a value that waits for a variable takes its default."""
        for path, feature in cls.refused.items():
            if node.flag(path):
                raise Unsupported(f"{feature} (<{path}>) is not supported")
        wanted = declared(cls)  # type: ignore[arg-type]
        settings = cls(**{each.name: _load(each, node, variables, provisional) for each in wanted})
        settings.validate()
        return settings

    def find(self, kind: type[T]) -> Iterator[T]:
        """The settings of this type, at any depth."""
        for value in vars(self).values():
            items = value if type(value) is tuple else (value,)
            for item in items:
                if isinstance(item, kind):
                    yield item
                elif isinstance(item, Tags):
                    yield from item.find(kind)


@functools.cache
def declared(cls: Any) -> list[Declared]:
    hints = typing.get_type_hints(cls)
    found = []
    for field in dataclasses.fields(cls):
        hint = hints[field.name]
        origin = typing.get_origin(hint)
        kind = typing.get_args(hint)[0] if origin else hint
        optional = origin in (types.UnionType, typing.Union)
        found.append(Declared(field.name, field.metadata["tag"], kind, optional, origin is tuple))
    return found


def _load(setting: Declared, parent: Node, variables: Variables, provisional: bool) -> Any:
    paths = setting.tag.path.split("|")
    if setting.repeated:
        nodes = next(filter(None, map(parent.all, paths)), [])
        return tuple(_value(setting, node, variables, provisional) for node in nodes)
    for path in paths:
        node = Node("", parent.get(path)) if "@" in path else parent.first(path)
        if node.text or node.children:
            return _value(setting, node, variables, provisional)
    return None if setting.optional else _value(setting, ABSENT, variables, provisional)


def _value(setting: Declared, node: Node, variables: Variables, provisional: bool) -> Any:
    kind = setting.kind
    declaration = setting.tag
    if kind is Node:
        return node
    if issubclass(kind, Tags):
        return kind.load(node, variables, provisional)
    if declaration.required and not node.text:
        raise LoadError(f"<{declaration.path}> is empty. It must say: {declaration.doc}")
    if declaration.secret or kind is Password:
        redaction.note_handed(*unresolved(node.text))
    expand = variables.expand if declaration.variables or kind is Password else str
    if issubclass(kind, str) and not issubclass(kind, Enum):
        text = expand(node.text or declaration.default or "")
        return kind(passwords.decrypt(text) if kind is Password else text)
    text = expand(node.text).strip()
    is_set = text and not (kind is int and text == "null")  # as Spoon saves some numbers that were never entered
    waits_for_variable = provisional and declaration.variables and unresolved(text)
    if is_set and not waits_for_variable:
        return _parse(text, kind, declaration)
    if declaration.default is not None or setting.optional:
        return declaration.default
    return next(iter(kind)) if issubclass(kind, Enum) else kind()


@functools.cache
def _members(kind: type[Enum]) -> dict[str, Enum]:
    """By their values, in lower case."""
    return {str(member.value).lower(): member for member in reversed(kind)}


def _parse(text: str, kind: Any, declaration: Tag) -> Any:
    if kind is bool:
        return is_yes(text)
    if issubclass(kind, Enum):
        if (member := _members(kind).get(text.lower())) is not None:
            return member
        try:
            return kind(text)  # it may know other spellings
        except ValueError:
            choices = ", ".join(str(member.value) for member in kind)
            raise Unsupported(f"<{declaration.path}> is [{text}]; supported are: {choices}") from None
    try:
        return kind(text)
    except ValueError:
        raise LoadError(f"<{declaration.path}> is [{text}], which is not a number") from None
