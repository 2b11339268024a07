"""A row's values as a document, as a query, or as an update's operators."""

import functools
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Any

from pykitchen.api import KettleError, Tags, tag
from pykitchen.formats.avro.avro_paths import Part, parts

Document = dict[str, Any]


class Policy(Enum):
    BOTH = "Insert&Update"
    INSERT = "Insert"
    UPDATE = "Update"


class Member(Tags):
    field: str = tag("incoming_field_name", "The field.", variables=True, inject="INCOMING_FIELD_NAME")
    under: str = tag("mongo_doc_path", "Its place, such as `a.b[0]`.", variables=True, inject="MONGO_DOCUMENT_PATH")
    named: bool = tag(
        "use_incoming_field_name_as_mongo_field_name", "Its name ends the path.", inject="INCOMING_AS_MONGO"
    )
    is_key: bool = tag("update_match_field", "An update matches on it.", inject="UPDATE_MATCH_FIELD")
    operator: str = tag("modifier_update_operation", "Such as `$set`.", variables=True, inject="MODIFIER_OPERATION")
    policy: Policy = tag("modifier_policy", "When that applies.", inject="MODIFIER_POLICY")
    is_json: bool = tag("json_field", "It holds JSON. Without a path, that is the document.", inject="JSON")
    keep_null: bool = tag("allow_null", "Write null too.", inject="INSERT_NULL")

    @functools.cached_property
    def path(self) -> str:
        own_name = self.field if self.named else ""
        return ".".join(filter(None, [self.under.removeprefix("$."), own_name]))

    @functools.cached_property
    def steps(self) -> tuple[Part, ...]:
        steps = parts("$" + self.under.removeprefix("$."))
        return (*steps, Part(self.field, False)) if self.named else steps

    @property
    def dotted(self) -> str:
        return self.path.replace("$[]", "\0").replace("[", ".").replace("]", "").replace("\0", "$[]")


Values = Iterable[tuple[Member, Any]]
"""Without the nulls that are not to be written."""


def document(values: Values) -> Document:
    root: Document = {}
    for member, value in values:
        if not member.steps:
            return _whole(member, value)
        _put(root, member.steps, value)
    return root


def query(values: Values) -> Document:
    found = {}
    for member, value in values:
        if member.is_key and not member.steps:
            return _whole(member, value)
        if member.is_key:
            found[member.dotted] = value
    return found


def operators(values: Values, exists: bool) -> Document:
    update: dict[str, Document] = {}
    skipped = Policy.INSERT if exists else Policy.UPDATE
    for member, value in values:
        if member.is_key or member.operator in ("", "N/A") or member.policy == skipped:
            continue
        operands = update.setdefault(member.operator, {})
        array, bracket, _ = member.path.partition("[")
        if bracket and "$[]" not in member.path and member.operator in ("$set", "$push"):
            inner = member.steps[len(array.split(".")) :]
            if member.operator == "$push":
                inner = inner[1:]  # the item goes to the array's end, whatever its index
            _put(operands, (Part(array, False), *inner), value)
        else:
            operands[member.dotted] = value
    return update


def _whole(member: Member, value: Any) -> Document:
    if not isinstance(value, dict):
        raise KettleError(f"The field [{member.field}] has no path, so it must hold a JSON object")
    return value


def _can_hold(place: Any, name: str, is_index: bool) -> bool:
    if is_index:
        return isinstance(place, list) and (name or "0").isdecimal()
    return isinstance(place, dict)


def _put(place: Any, steps: Sequence[Part], value: Any) -> None:
    for position, (name, is_index) in enumerate(steps, 1):
        if not _can_hold(place, name, is_index):
            raise KettleError(f"The fields' paths make no document: they disagree at [{name}]")
        key: Any = int(name or 0) if is_index else name
        if is_index:
            place.extend([None] * (key + 1 - len(place)))
        present = place[key] if is_index else place.get(key)
        if position == len(steps):
            place[key] = value
        elif present is None:
            place[key] = [] if steps[position].bracketed else {}
        place = place[key]
