"""Formula: fields from spreadsheet-like formulas.

>>> size = {"field_name": "size", "formula_string": 'IF([kg] > 20; "heavy"; "light")', "value_type": "String"}
>>> show(grid("kg:Integer", [5, 30]), step("Formula", formula=size))
kg | size
5 | light
30 | heavy
"""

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
