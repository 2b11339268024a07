"""Formula: fields from spreadsheet-like formulas."""

from collections.abc import Callable

from pykitchen.api import Batch, Column, Effects, Field, Fields, Keeps, always
from pykitchen.scripting.formula import formula as language
from pykitchen.toolkit.calculated import Calculating, Calculations


class Settings(Calculations):
    def validate(self) -> None:
        for each in self.calculations:
            language.check(each.formula)


class Formula(Calculating[Settings]):
    effects = always(Effects(varies=True, keeps=Keeps.NOTHING))

    def compiled(self, formula: str, fields: Fields, result: Field) -> Callable[[Batch], Column]:
        return language.Formula(formula, result).column
