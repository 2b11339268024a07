"""Number range: names the ranges that a number lies in.

>>> rules = {"rule": [{"upper_bound": 18, "value": "child"}, {"lower_bound": 18, "value": "adult"}]}
>>> show(grid("age:Integer", [17, 18]), step("NumberRange", inputField="age", outputField="class", rules=rules))
age | class
17 | child
18 | adult
"""

import sys

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, Column, Field, Operator, Tags, Type, Uses, always, tag
from pykitchen.values import text
from pykitchen.values.exact import over


class Rule(Tags):
    low: float = tag("lower_bound", "The least number inside.", default=-sys.float_info.max)
    high: float = tag("upper_bound", "The least number above.", default=sys.float_info.max)
    name: str = tag("value", "The range's name.")

    def named(self, number: pl.Expr) -> pl.Expr:
        return pl.when(number.is_between(self.low, self.high, "left")).then(pl.lit(self.name or None, pl.String))


class Settings(Tags):
    source: str = tag("inputField", "The field with the number.")
    target: str = tag("outputField", "The new field.")
    fallback: str = tag("fallBackValue", "For null and for numbers in no range.")
    rules: tuple[Rule, ...] = tag("rules/rule", "The ranges. The names of several are joined with commas.")


class NumberRange(Operator[Settings]):
    error_code = "NumberRange001"
    effects = always(ROW_BY_ROW)

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses([settings.source])

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        rules = settings.rules or (Rule(low=0, high=0, name=""),)
        names = over(
            batch[settings.source].to(Type.NUMBER),
            lambda number: pl.concat_str([rule.named(number) for rule in rules], separator=",", ignore_nulls=True),
        )
        names = text.empty_as_null(names)
        if settings.fallback:
            names = names.fill_null(settings.fallback)
        return batch.add(Column(Field(settings.target, length=255), names))
