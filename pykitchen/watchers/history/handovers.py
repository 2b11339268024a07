"""Follows a secret back from the setting that takes it, through the variables and fields that pass it on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from pykitchen.core.variables import unresolved
from pykitchen.model.definitions import Definition


class _Handover(NamedTuple):
    path: str
    """Of a line of settings, from the step, the entry or the file's header."""
    receiver: str
    """The tag that names the variable or field which gets a value."""
    texts: tuple[str, ...] = ()
    """Tags whose variables go into that value."""
    fields: tuple[str, ...] = ()
    """Tags that name fields which do."""


_HANDOVERS = (
    _Handover("fields/field", "name", texts=("variable",)),  # Get variables
    _Handover("fields/field", "variable_name", ("variable_value",), ("field_name",)),  # Set variables
    _Handover("fields/field", "rename", fields=("name",)),  # Select values
    _Handover("parameters/parameter", "name", ("value", "default_value"), ("stream_name",)),
    _Handover("parameters/variablemapping", "variable", ("input",), ("field",)),
    _Handover("mappings/parameters/variablemapping", "variable", texts=("input",)),
    _Handover("calculation", "field_name", fields=("field_a", "field_b", "field_c")),
    _Handover(".", "ConcatFields/targetFieldName", fields=("fields/field/name",)),
)


class Handovers:
    """Names are in lower case. Those of variables and fields, and those of all files, are not told apart."""

    def __init__(self, properties: Mapping[str, str]) -> None:
        self._givers: defaultdict[str, set[str]] = defaultdict(set)
        self._seen: set[Definition] = set()
        for name, value in properties.items():
            self._givers[name.lower()].update(map(str.lower, unresolved(value)))

    def learn(self, definitions: Iterable[Definition]) -> None:
        for definition in set(definitions) - self._seen:
            self._seen.add(definition)
            for receiver, giver in _pairs(definition):
                self._givers[receiver.lower()].add(giver.lower())

    def behind(self, names: Iterable[str]) -> set[str]:
        """These names, and all from which a value reaches them."""
        found = set(names)
        pending = list(found)
        while pending:
            more = self._givers.get(pending.pop(), set()) - found
            found |= more
            pending += more
        return found


def _pairs(definition: Definition) -> Iterator[tuple[str, str]]:
    root = definition.root
    for part in (definition.header, *root.all("step"), *root.all("entries/entry")):
        for handover in _HANDOVERS:
            for line in part.all(handover.path):
                if receiver := line.get(handover.receiver):
                    variables = [name for tag in handover.texts for name in unresolved(line.get(tag))]
                    fields = [node.text for tag in handover.fields for node in line.all(tag) if node.text]
                    yield from ((receiver, giver) for giver in (*variables, *fields))
