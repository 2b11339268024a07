"""Switch / Case: sends each row to the steps listed for its value.

>>> cases = {"case": {"value": "FR", "target_step": "home"}}
>>> switch = step("SwitchCase", fieldname="country", cases=cases, default_target_step="abroad")
>>> targets = step("Dummy", "home"), step("Dummy", "abroad")
>>> show(grid("country", ["FR", "NO"]), switch, *targets, hops=["grid > SwitchCase > home", "SwitchCase > abroad"])
country
NO
"""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, Column, Field, Operator, Routed, Tags, Target, Type, Uses, always, tag
from pykitchen.formats.field_format import parsed
from pykitchen.values.keys import equality_key


class Case(Tags):
    value: str = tag("value", "The value; empty or blank matches null.", inject="SWITCH_CASE_TARGET.CASE_VALUE")
    target: Target = tag("target_step", "The step for its rows.", inject="SWITCH_CASE_TARGET.CASE_TARGET_STEP_NAME")


class Settings(Tags):
    field: str = tag("fieldname", "The field to switch on.", required=True, inject="FIELD_NAME")
    contains: bool = tag("use_contains", "Match substrings; the first hit wins.", inject="CONTAINS")
    type: Type = tag("case_value_type", "The type of the values.", inject="VALUE_TYPE")
    mask: str = tag("case_value_format", "Their mask.", inject="VALUE_FORMAT")
    decimal: str = tag("case_value_decimal", "Their decimal sign.", inject="VALUE_DECIMAL")
    grouping: str = tag("case_value_group", "Their grouping sign.", inject="VALUE_GROUP")
    cases: tuple[Case, ...] = tag("cases/case", "A value may have several targets.")
    default: Target = tag("default_target_step", "Unset drops the other rows.", inject="DEFAULT_TARGET_STEP_NAME")


class SwitchCase(Operator[Settings]):
    effects = always(ROW_BY_ROW)
    format: Field
    values: pl.Series
    """Those of the cases."""
    routes: dict[str, list[int]]
    """For each target, the numbers of its cases. -1 is the default."""

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses([settings.field])

    def start(self) -> None:
        settings = self.settings
        kind = Type.STRING if settings.type == Type.NONE else settings.type
        self.format = Field(
            settings.field, kind, mask=settings.mask, decimal=settings.decimal, grouping=settings.grouping
        )
        texts = pl.Series([case.value or None for case in settings.cases], dtype=pl.String)
        self.values = equality_key(parsed(self.format, texts))
        values = self.values.to_list()
        self.routes = {settings.default: [-1]} if self.copy.leads_to(settings.default) else {}
        for case, value in zip(settings.cases, values, strict=True):
            if case.target:
                self.routes.setdefault(case.target, []).append(values.index(value))  # equal values share a number

    def process(self, batch: Batch) -> Iterator[Routed]:
        column = batch[self.settings.field]
        kind = self.format.type
        values = column.values if column.field.type == kind else column.to(kind)
        keys = equality_key(Column(self.format, values))
        hits = (pl.when(self._matches(number)).then(number) for number in range(len(self.values)))
        first_hit = keys.to_frame("key").with_columns(hit=pl.coalesce(*hits, -1))["hit"]
        for target, numbers in self.routes.items():
            yield Routed(target, batch.filter(first_hit.is_in(numbers)))

    def _matches(self, number: int) -> pl.Expr:
        value = self.values[number]
        if self.settings.contains and isinstance(value, str):
            return pl.col("key").str.contains(value, literal=True)
        return pl.col("key").eq_missing(pl.lit(value, self.values.dtype))
