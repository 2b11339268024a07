"""Single threader: streams rows through a sub-transformation, whose sorts and groups end with each batch of rows.

>>> sort = step("SortRows", fields={"field": {"name": "n", "ascending": True}})
>>> _ = transformation(step("Injector"), sort, path="inner.ktr")
>>> ends = {"inject_step": "Injector", "retrieve_step": "SortRows"}
>>> show(grid("n:Integer", [4, 3, 2, 1]), step("SingleThreader", filename="inner.ktr", batch_size=2, **ends))
n
3
4
1
2
"""

from collections.abc import Iterator

from pykitchen.api import (
    Batch,
    Effects,
    Embedded,
    Failure,
    Handing,
    Keeps,
    KettleError,
    Listed,
    Mapped,
    Namespace,
    Output,
    Rejected,
    Step,
    Tags,
    Unsupported,
    as_written,
    tag,
)
from pykitchen.model.definitions import Transformation
from pykitchen.model.library import SubTransformation
from pykitchen.rows.groups import groups


class Parameter(Tags):
    name: str = tag("name", "The parameter.")
    value: str = tag("value", "Its value, which may hold variables; if blank, the caller's.")


class Settings(Tags):
    file: SubTransformation = tag(".", "The transformation.")
    size: int = tag("batch_size", "The rows of a batch.", variables=True)
    millis: int = tag("batch_time", "The milliseconds that a batch collects rows.", variables=True)
    entrance: str = tag("inject_step", "The step that gets the rows.", variables=True, required=True)
    exit: str = tag("retrieve_step", "The step whose rows come back.", variables=True, required=True)
    parameters: tuple[Parameter, ...] = tag("parameters/parameter", "The values to give.")
    inherit: bool = tag("parameters/pass_all_parameters", "Pass all the caller's variables down.", default=True)

    @property
    def listed(self) -> list[Listed]:
        return [Listed(each.name, each.value) for each in self.parameters if each.name]

    def against(self, called: Transformation) -> Iterator[Unsupported]:
        if _ends_with_batches(called):
            yield from _unless_repeatable(called)


class SingleThreader(Step[Settings]):
    """If batches cannot be told apart, all rows stream through one run. Otherwise each batch is a run."""

    error_code = "STR-001"
    namespace: Namespace
    in_batches: bool

    @staticmethod
    def effects(settings: Settings) -> Effects:
        handing = Handing(Mapped, settings.listed, settings.inherit)
        return Effects(calls=[settings.file], hands=handing, sets_variables=[each.name for each in settings.parameters])

    def start(self) -> None:
        settings = self.settings
        definition = self.context.called(Transformation)
        caller = self.context.as_caller(self.variables, settings.inherit)
        self.namespace = Mapped(definition, caller).namespace(settings.listed)
        self.in_batches = self.copy.has_error_hop or _ends_with_batches(definition)
        if self.in_batches and (refusal := next(_unless_repeatable(definition), None)):
            raise refusal

    def run(self) -> Iterator[Output]:
        if not self.in_batches:
            yield from self._run_once(None)
            return
        for rows in groups(self.read(), self.settings.size, millis=self.settings.millis):
            try:
                yield from list(self._run_once(rows))
            except KettleError as error:
                if not self.copy.has_error_hop:
                    raise
                yield Rejected(rows, [Failure(row, str(error)) for row in range(len(rows))])

    def _run_once(self, rows: Batch | None) -> Iterator[Batch]:
        inner = Embedded(self, self.namespace)
        entrance = inner.only_copy(self.settings.entrance)
        if rows is None:
            inner.lead_in(entrance)
        else:
            inner.feed(entrance, rows)
        inner.tap(self.settings.exit)
        with inner:
            yield from inner.flow()
        if rows is None:
            self.counts.read += entrance.counts.read


def _ends_with_batches(called: Transformation) -> bool:
    return any(as_written(called, step).keeps == Keeps.BATCH for step in called.steps)


def _unless_repeatable(called: Transformation) -> Iterator[Unsupported]:
    for step in called.steps:
        if as_written(called, step).keeps == Keeps.STATE:
            yield Unsupported(
                f"The step [{step.name}] of {called.file} may carry state from batch to batch. That is not supported "
                "in a Single threader that sorts, groups or has an error hop"
            )
