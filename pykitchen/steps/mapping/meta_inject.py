"""ETL metadata injection: fills the settings of a template transformation from rows, and runs it.

>>> write("cities.csv", "Porto;PT")
>>> _ = transformation(step("CsvInput", filename="cities.csv", separator=";"), path="template.ktr")
>>> names = {"target_step_name": "CsvInput", "target_attribute_key": "FIELD_NAME"}
>>> mappings = {"mapping": names | {"source_step": "grid", "source_field": "name"}}
>>> inject = step("MetaInject", filename="template.ktr", mappings=mappings, source_step="CsvInput")
>>> show(grid("name", ["city", "country"]), inject)
city | country
Porto | PT
"""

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
    definition: Transformation

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(calls=[settings.file], writes_files=named(settings.saved_as), anything=True)

    def start(self) -> None:
        self.definition = self.context.called(Transformation)

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        streamed = settings.stream.lower() if settings.entrance else ""
        inputs = {step: Batch.concat(list(self.read(step))) for step in self.copy.input_steps if step != streamed}
        template = Template(self.definition.root)
        for injected in sorted(settings.injected, key=lambda each: not each.source):
            self._inject(template, injected, inputs.get(injected.source.lower()))
        filled = replace(self.definition, root=xml.parse(template.content(), self.definition.file))
        if settings.saved_as:
            file = locate(settings.saved_as)
            with file.replace() as content:
                content.write(template.content(file.name.removesuffix(".ktr")))
        yield Batch.nulls(Field(each.name, each.type, each.length, each.precision) for each in settings.fields)
        if not settings.only_save:
            yield from self._run_filled(filled, streamed)

    def _inject(self, template: Template, injected: Injected, rows: Batch | None) -> None:
        step = self.definition.all_steps.get(injected.step.lower())
        if step is None:
            self._pass_over(injected, f"there is no step [{injected.step}] in {self.definition.file}")
        elif injected.source and rows is None:
            self._pass_over(injected, f"there is no step [{injected.source}] as an input")
        elif place := place_of(step, injected.key):
            try:
                if rows is None:
                    template.write(step, place, [injected.field], constant=True)
                elif len(rows) and rows.fields.find(injected.field) is None:
                    self._pass_over(injected, f"[{injected.source}] has no field [{injected.field}]")
                elif len(rows):
                    template.write(step, place, place.texts(rows[injected.field]))
            except ValueError:
                message = f"The value for [{injected.key}] holds a control character, which XML cannot"
                raise KettleError(message) from None
        elif not injected.key.isupper():
            self._pass_over(injected, f"Kettle no longer has that key for the step [{injected.step}]")

    def _pass_over(self, injected: Injected, reason: str) -> None:
        self.log.error(f"[{injected.key}] is not injected: {reason}")

    def _run_filled(self, filled: Transformation, streamed: str) -> Iterator[Batch]:
        settings = self.settings
        callee = InjectedTemplate(filled, self.context.as_caller(self.variables, passes_all=True))
        inner = Embedded(self, callee.namespace([]))
        if streamed and inner.can_lead_in(streamed):
            inner.lead_in(inner.only_copy(settings.entrance), streamed)
        if settings.exit:
            inner.tap(settings.exit)
        with inner:
            yield from inner.flow()
