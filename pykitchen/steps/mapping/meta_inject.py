"""ETL metadata injection: fills the settings of a template transformation from rows, and runs it."""

from collections.abc import Iterator
from dataclasses import replace

from pykitchen.api import (
    Batch,
    Effects,
    Embedded,
    Field,
    InjectedTemplate,
    KettleError,
    Step,
    Tags,
    Type,
    Unsupported,
    locate,
    named,
    tag,
)
from pykitchen.model import xml
from pykitchen.model.definitions import Transformation
from pykitchen.model.library import SubTransformation
from pykitchen.toolkit.calls.injection import Template, place_of


class Injected(Tags):
    step: str = tag(
        "target_step_name", "The step of the template.", inject="MAPPING_TARGET_STEP|MAPPING_TARGET_STEP_NAME"
    )
    key: str = tag(
        "target_attribute_key", "The key of its setting.", inject="MAPPING_TARGET_FIELD|MAPPING_TARGET_ATTRIBUTE_KEY"
    )
    source: str = tag("source_step", "The input with the values.", inject="MAPPING_SOURCE_STEP")
    field: str = tag("source_field", "Their field; without an input, the value.", inject="MAPPING_SOURCE_FIELD")
    detail: bool = tag("target_detail", "The key is of a list; it changes nothing.", inject="MAPPING_TARGET_DETAIL")


class OutputField(Tags):
    name: str = tag("source_output_field_name", "The field.", inject="SOURCE_OUTPUT_NAME")
    type: Type = tag("source_output_field_type", "Its type.", inject="SOURCE_OUTPUT_TYPE")
    length: int = tag("source_output_field_length", "Its length.", default=-1, inject="SOURCE_OUTPUT_LENGTH")
    precision: int = tag(
        "source_output_field_precision", "Its precision.", default=-1, inject="SOURCE_OUTPUT_PRECISION"
    )


class Settings(Tags):
    file: SubTransformation = tag(".", "The template.")
    injected: tuple[Injected, ...] = tag("mappings/mapping", "The settings to fill.")
    exit: str = tag("source_step", "The template's step whose rows come back.", inject="SOURCE_STEP_NAME")
    fields: tuple[OutputField, ...] = tag("source_output_fields/source_output_field", "Their fields, if none comes.")
    saved_as: str = tag("target_file", "A file to save the filled template as.", variables=True, inject="TARGET_FILE")
    only_save: bool = tag("no_execution", "Do not run it.", inject="NO_EXECUTION")
    stream: str = tag("stream_source_step", "An input that streams into it.", inject="STREAMING_SOURCE_STEP")
    entrance: str = tag("stream_target_step", "The template's step that gets it.", inject="STREAMING_TARGET_STEP")

    def against(self, called: Transformation) -> Iterator[Unsupported]:
        for each in self.injected:
            if step := called.all_steps.get(each.step.lower()):
                try:
                    place_of(step, each.key)
                except Unsupported as refusal:
                    yield refusal


class MetaInject(Step[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(calls=[s.file], writes_files=named(s.saved_as), anything=True)

    def start(self) -> None:
        self.definition = self.context.called(Transformation)

    def run(self) -> Iterator[Batch]:
        s = self.settings
        streamed = s.stream.lower() if s.entrance else None
        inputs = {step: Batch.concat(list(self.read(step))) for step in self.copy.input_steps if step != streamed}
        template = self._filled(inputs)
        filled = replace(self.definition, root=xml.parse(template.content(), self.definition.file))
        if s.saved_as:
            file = locate(s.saved_as)
            with file.replace() as content:
                content.write(template.content(file.name.removesuffix(".ktr")))
        yield Batch.nulls(Field(f.name, f.type, f.length, f.precision) for f in s.fields)
        if not s.only_save:
            namespace = InjectedTemplate(filled, self.context.as_caller(self.variables, passes_all=True)).namespace([])
            inner = Embedded(self, namespace)
            if streamed and inner.can_lead_in(streamed):
                inner.lead_in(inner.only_copy(s.entrance), streamed)
            if s.exit:
                inner.tap(s.exit)
            with inner:
                yield from inner.flow()

    def _filled(self, inputs: dict[str, Batch]) -> Template:
        template = Template(self.definition.root)
        for each in sorted(self.settings.injected, key=lambda each: not each.source):
            step, rows = self.definition.all_steps.get(each.step.lower()), inputs.get(each.source.lower())
            if step is None or (each.source and rows is None):
                missing = f"[{each.step}] in {self.definition.file}" if step is None else f"[{each.source}] as an input"
                self.log.error(f"[{each.key}] is not injected: there is no step {missing}")
                continue
            if (place := place_of(step, each.key)) is None:
                continue
            try:
                if rows is None:
                    template.write(step, place, [each.field], constant=True)
                elif len(rows) and rows.fields.find(each.field) is None:
                    self.log.error(f"[{each.key}] is not injected: [{each.source}] has no field [{each.field}]")
                elif len(rows):
                    template.write(step, place, place.texts(rows[each.field]))
            except ValueError:
                raise KettleError(f"The value for [{each.key}] holds a control character, which XML cannot") from None
        return template
