"""Java filter: keeps or routes rows by a Java expression.

>>> show(grid("name", ["Ann", "Bob"]), step("JavaFilter", condition='name.startsWith("A")'))
name
Ann
"""

from collections.abc import Iterator

from pykitchen.api import Batch, Effects, Field, Fields, KettleError, Operator, Output, Routed, Tags, Target, Type, tag
from pykitchen.scripting import reach
from pykitchen.scripting.java import syntax
from pykitchen.scripting.java.expression import Expression
from pykitchen.scripting.java.types import present


class Settings(Tags):
    if_true: Target = tag("send_true_to", "The step for matching rows.")
    if_false: Target = tag("send_false_to", "The step for the others.")
    condition: str = tag("condition", "The expression.", variables=True)

    def validate(self) -> None:
        syntax.check(self.condition)


class JavaFilter(Operator[Settings]):
    routes: bool
    condition: Expression

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(anything=reach.may_write(settings.condition), varies=True)

    def start(self) -> None:
        settings = self.settings
        steps = self.context.definition.all_steps
        self.routes = settings.if_true.lower() in steps
        if self.routes != (settings.if_false.lower() in steps):
            raise KettleError("Name a step for both the matching and the other rows, or for neither")

    def bind(self, fields: Fields) -> None:
        self.condition = Expression(self.settings.condition, fields, Field("", Type.BOOLEAN))

    def process(self, batch: Batch) -> Iterator[Output]:
        holds = present(self.condition.column(batch).values, "The condition")
        if self.routes:
            yield Routed(self.settings.if_true, batch.filter(holds))
            yield Routed(self.settings.if_false, batch.filter(~holds))
        else:
            yield batch.filter(holds)
