"""Mapping and Simple mapping: a sub-transformation that takes over this step's hops.

>>> upper = step("StringOperations", fields={"field": {"in_stream_name": "text", "lower_upper": "upper"}})
>>> _ = transformation(step("MappingInput"), upper, step("MappingOutput"), path="shout.ktr")
>>> way_in = {"mapping": {"connector": {"parent": "city", "child": "text"}, "rename_on_output": True}}
>>> show(grid("city", ["Porto"]), step("Mapping", filename="shout.ktr", mappings={"input": way_in}))
city
PORTO
"""

from collections.abc import Iterator, Sequence

from pykitchen.api import Batch, Copy, Effects, Embedded, KettleError, Listed, Mapped, Step, Tags, tag
from pykitchen.model.definitions import Transformation
from pykitchen.model.library import SubTransformation
from pykitchen.steps.mapping.boundaries import MappingInput, MappingOutput, Rename
from pykitchen.toolkit.calls.calling_step import Parameters


class Connector(Tags):
    old: str = tag("parent|field", "The field's name before the boundary.")
    new: str = tag("child|mapping", "Its name behind it.")


class Path(Tags):
    source: str = tag("input_step", "The step that gives the rows; by default the only one, or all others.")
    target: str = tag("output_step", "The step that gets them, likewise.")
    rename_back: bool = tag("rename_on_output", "Renamed inputs get their names back on the way out.")
    connectors: tuple[Connector, ...] = tag("connector", "The fields to rename.")
    no_effect = ("main_path", "description")


def _codes_of_paths(side: str) -> dict[str, str]:
    path = f"mappings/{side}/mapping"
    own = ("input_step", "output_step", "rename_on_output", "main_path", "description")
    return {
        **{f"{path}/{name}": f"{side}_{name}" for name in own},
        **{f"{path}/connector/{end}": f"{side}_rename_{end}_{{1}}" for end in ("parent", "child")},
    }


class Settings(Tags):
    file: SubTransformation = tag(".", "The transformation.")
    inputs: tuple[Path, ...] = tag("mappings/input/mapping|input", "The ways in.")
    outputs: tuple[Path, ...] = tag("mappings/output/mapping", "The ways out.")
    old_outputs: tuple[Connector, ...] = tag("output/connector", "In old files, the new and the old names.")
    parameters: Parameters | None = tag("mappings/parameters", "Its variables; by default, all the caller's.")
    no_effect = ("allow_multiple_input", "allow_multiple_output")
    stored_as = {
        **_codes_of_paths("input"),
        **_codes_of_paths("output"),
        "mappings/parameters/inherit_all_vars": "mapping_parameter_inherit_all_vars",
        "mappings/parameters/variablemapping/variable": "mapping_parameter_variable",
        "mappings/parameters/variablemapping/input": "mapping_parameter_input",
        "": "input_nr_renames|output_nr_renames",
    }

    @property
    def passed(self) -> Parameters:
        return self.parameters or Parameters(listed=(), inherit=True)


class Mapping(Step[Settings]):
    simple = False
    inner: Embedded
    entrances: list[Copy]
    exits: list[Copy]

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return settings.passed.effects(settings.file, Mapped)

    def start(self) -> None:
        settings = self.settings
        self.inner = self._embedded()
        self.entrances = self.inner.copies_of_class(MappingInput)
        self.exits = self.inner.copies_of_class(MappingOutput)
        inputs = _or_only_path(settings.inputs, self.entrances)
        self._lead_in(inputs)
        undone = [connector for path in inputs if path.rename_back for connector in path.connectors]
        back = [Rename(connector.new, connector.old) for connector in (*undone, *settings.old_outputs)]
        self._lead_out(_or_only_path(settings.outputs, self.exits), back)
        self.resources.enter_context(self.inner)

    def run(self) -> Iterator[Batch]:
        try:
            yield from self.inner.flow()
        finally:
            self.counts.read = sum(copy.counts.read for copy in self.entrances)
            self.counts.written = sum(copy.counts.written for copy in self.exits)

    def _embedded(self) -> Embedded:
        passed = self.settings.passed
        listed = [Listed(each.name, each.value) for each in passed.listed if each.name]
        callee = Mapped(self.context.called(Transformation), self.context.as_caller(self.variables, passed.inherit))
        return Embedded(self, callee.namespace(listed), self.context.arguments)

    def _lead_in(self, paths: Sequence[Path]) -> None:
        for path in sorted(paths, key=lambda path: not path.source):
            source = self._neighbour(path.source)
            if not self.inner.can_lead_in(source) and not path.source and not self.entrances:
                continue
            entrance = self._boundary(self.entrances, "" if self.simple else path.target, "input")
            renames = [Rename(each.old, each.new, required=not self.simple) for each in path.connectors]
            self.inner.share(entrance, renames)
            self.inner.lead_in(entrance, source)

    def _lead_out(self, paths: Sequence[Path], back: list[Rename]) -> None:
        for path in sorted(paths, key=lambda path: not path.target):
            target = self._neighbour(path.target)
            if not self.inner.can_lead_out(target) and not self.exits:
                continue
            way_out = self._boundary(self.exits, path.source, "output")
            self.inner.share(way_out, back + [Rename(each.old, each.new) for each in path.connectors])
            self.inner.lead_out(way_out, target)

    def _neighbour(self, step: str) -> str:
        """The step at the caller's end of a path; empty for all that are left."""
        if self.simple:
            return ""
        if step and step.lower() not in self.context.definition.all_steps:
            raise KettleError(f"The mapping names the step [{step}], which is not in this transformation")
        return step

    def _boundary(self, copies: Sequence[Copy], name: str, side: str) -> Copy:
        names = list(dict.fromkeys(copy.part.name for copy in copies))
        names = [each for each in names if each.lower() == name.lower()] or names
        if len(names) != 1:
            wanted = f"[{name}]" if name else "one"
            found = ", ".join(names) or "none"
            file = self.inner.file
            raise KettleError(f"The mapping needs {wanted} Mapping {side} specification, but {file} has: {found}")
        return self.inner.only_copy(names[0])


class SimpleMapping(Mapping):
    """It has one way in and one way out, and skips the renaming of a field that is missing."""

    simple = True


def _or_only_path(paths: Sequence[Path], boundaries: Sequence[Copy]) -> Sequence[Path]:
    """Where none is listed, one without names leads through the boundary that the mapping has."""
    if paths or not boundaries:
        return paths
    return [Path(source="", target="", rename_back=False, connectors=())]
