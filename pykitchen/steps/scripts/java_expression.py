"""User defined Java expression: fields from Java expressions.

>>> initial = {"field_name": "initial", "formula_string": "name.substring(0, 1)", "value_type": "String"}
>>> show(grid("name", ["Ann"]), step("Janino", formula=initial))
name | initial
Ann | A
"""

from collections.abc import Callable

from pykitchen.api import Batch, Column, Effects, Field, Fields
from pykitchen.scripting import reach
from pykitchen.scripting.java import syntax
from pykitchen.scripting.java.expression import Expression
from pykitchen.toolkit.calculated import Calculating, Calculations


class Settings(Calculations):
    def validate(self) -> None:
        for each in self.calculations:
            syntax.check(each.formula)


class JavaExpression(Calculating[Settings]):
    injection_replaces_lists = True
    error_code = "UJE001"

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(anything=reach.may_write(*settings.find(str)), varies=True)

    def compiled(self, formula: str, fields: Fields, result: Field) -> Callable[[Batch], Column]:
        return Expression(formula, fields, result).column
