"""What a called file starts with: a class for each way of calling, as Kettle has a rule for each.

A callee stands for a file that an entry or step has loaded, to run it once or for each row. It takes the caller's
variables when it is made. `caller` is the entry's or step's own space, never that of its job or transformation.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pykitchen.core.variables import Variables
from pykitchen.engine.namespaces import Binding, Memory, Namespace, bindings
from pykitchen.model.definitions import Definition


class Listed(NamedTuple):
    """A line of the parameters that an entry or step lists."""

    name: str
    text: str
    """As it is written, with its variables."""
    from_field: str | None = None
    """The row's value, if the line names a field."""


class Caller(NamedTuple):
    """An entry or step that calls a file."""

    variables: Variables
    file: Namespace
    """Of the job or transformation that it is in."""
    properties: Variables
    """The run's, which stand for Java's system properties."""
    passes_all: bool


class Callee:
    def __init__(self, definition: Definition, caller: Caller) -> None:
        self.definition = definition
        self.caller = caller

    def namespace(self, listed: Sequence[Listed]) -> Namespace:
        """For its next run."""
        raise NotImplementedError

    def _parameters(self, listed: Iterable[tuple[str, str]]) -> dict[str, Binding]:
        """The rule of all callers but the Job entry. A listed name is a parameter, declared or not.

        A listed value is set in the caller too, where later lines and rows see it. A blank one takes the caller's.
        """
        own = self.caller.variables
        given = {}
        for name, text in listed:
            given[name] = own.expand(text)
            if given[name].strip():
                own[name] = given[name]
        parameters = bindings(self.definition, own if self.caller.passes_all else {})
        for name, value in given.items():
            default = parameters[name].default if name in parameters else ""
            parameters[name] = Binding(own.get(name, value), default)
        return parameters


class JobOfEntry(Callee):
    """It runs in the entry's own space, so it sees all variables, and finds its own again when the entry is repeated.

    An unlisted parameter takes the caller's parameter of its name, never a mere variable.
    """

    def __init__(self, definition: Definition, caller: Caller, copies_parameters: bool) -> None:
        super().__init__(definition, caller)
        self._copies_parameters = copies_parameters
        self._memories: dict[str, Memory] = {}

    def namespace(self, listed: Sequence[Listed]) -> Namespace:
        own = self.caller.variables
        theirs = self.caller.file.parameters
        given = {name: binding.given for name, binding in theirs.items() if self._copies_parameters}
        for name, text, from_field in listed:
            given[name] = own.expand(text) if from_field is None else from_field
        if self.caller.passes_all:
            given |= {name: binding.value for name, binding in theirs.items() if not given.get(name)}
        own.update(self.definition.internal_variables)
        return Namespace(self.definition, own, bindings(self.definition, given), memories=self._memories).activated()


class TransformationOfEntry(Callee):
    """Each row's run starts from the job's variables as they were when the entry began."""

    def __init__(self, definition: Definition, caller: Caller) -> None:
        super().__init__(definition, caller)
        self._loaded = _inherited(caller) | definition.internal_variables

    def namespace(self, listed: Sequence[Listed]) -> Namespace:
        own = self.caller.variables
        for name, text, from_field in listed:
            if from_field == "" and name in own:
                own[name] = ""
            elif from_field and not text.strip():
                own[name] = from_field
        parameters = self._parameters((line.name, line.text) for line in listed)
        return Namespace(self.definition, Variables(self.caller.properties | self._loaded), parameters).activated()


class JobOfExecutor(Callee):
    """The runs for all groups share one space. A listed text beats a field."""

    def __init__(self, definition: Definition, caller: Caller) -> None:
        super().__init__(definition, caller)
        self._variables = Variables(_inherited(caller) | definition.internal_variables)
        self._memories: dict[str, Memory] = {}

    def namespace(self, listed: Sequence[Listed]) -> Namespace:
        self.caller.variables.update({line.name: line.from_field for line in listed if line.from_field is not None})
        parameters = self._parameters((line.name, line.text) for line in listed)
        return Namespace(self.definition, self._variables, parameters, False, self._memories).activated()


class Mapped(Callee):
    """Of a Mapping or a Single threader. Unless all is passed, it sees none of the caller's values."""

    def __init__(self, definition: Definition, caller: Caller) -> None:
        super().__init__(definition, caller)
        inherited = caller.variables if caller.passes_all else _internal(caller.variables)
        internal = _job_file_as(caller.file) | definition.internal_variables
        self._loaded = Variables(caller.properties | inherited | internal)

    def namespace(self, listed: Sequence[Listed]) -> Namespace:
        parameters = self._parameters((line.name, line.text) for line in listed)
        return Namespace(self.definition, Variables(self._loaded), parameters, linked=False).activated()


class TransformationOfExecutor(Mapped):
    """A field beats a listed text. If all is passed, each run takes the calling transformation's variables anew."""

    def namespace(self, listed: Sequence[Listed]) -> Namespace:
        caller = self.caller
        parameters = self._parameters([(line.name, self._text(line)) for line in listed])
        if caller.passes_all:
            variables = self._loaded | caller.properties | caller.file.variables
        else:
            variables = caller.properties | self._loaded
        namespace = Namespace(self.definition, Variables(variables), parameters, caller.passes_all, origin=self._loaded)
        return namespace.activated()

    def _text(self, line: Listed) -> str:
        own = self.caller.variables
        may_inherit = self.caller.passes_all and line.from_field is None
        for text in (line.from_field, line.text, own.get(line.name) if may_inherit else None):
            if text and text.strip():
                return text
        own[line.name] = ""
        return ""


class InjectedTemplate(Callee):
    """A template sees all variables. Only a parameter of the caller beats one of its defaults."""

    def namespace(self, listed: Sequence[Listed]) -> Namespace:
        variables = Variables(self.caller.properties | self.caller.variables)
        parameters = {**bindings(self.definition, {}), **self.caller.file.parameters}
        return Namespace(self.definition, variables, parameters, linked=False).activated()


def for_file_names(variables: Variables, file: Namespace) -> Variables:
    """With these a step finds the file that it calls: each `Internal` folder is that of its own transformation."""
    return Variables(variables | _job_file_as(file) | file.definition.internal_variables)


def _inherited(caller: Caller) -> dict[str, str]:
    """Even if not all is passed, the caller's value of a property is."""
    if caller.passes_all:
        return caller.properties | caller.variables
    own = caller.variables
    properties = caller.properties.copy()  # a parallel branch may add one meanwhile
    return {name: own.get(name, value) for name, value in properties.items()} | _internal(own)


def _internal(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if name.startswith("Internal.")}


def _job_file_as(file: Namespace) -> dict[str, str]:
    """To what a step loads, the calling transformation's file stands in the job's place."""
    own = file.definition.internal_variables
    return {
        "Internal.Job.Filename.Directory": own["Internal.Transformation.Filename.Directory"],
        "Internal.Job.Filename.Name": own["Internal.Transformation.Filename.Name"],
    }
