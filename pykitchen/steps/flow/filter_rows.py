"""Filter rows: keeps or routes rows by a condition.

>>> adult = {"leftvalue": "age", "function": ">=", "value": {"type": "Integer", "text": 18}}
>>> show(grid("age:Integer", [17, 18]), step("FilterRows", compare={"condition": adult}))
age
18
"""

from collections.abc import Iterator

from pykitchen.api import ROW_BY_ROW, Batch, Operator, Output, Routed, Tags, Target, Unsupported, Uses, always, tag
from pykitchen.toolkit.condition import Condition


class Settings(Tags):
    if_true: Target = tag("send_true_to", "The step for matching rows.", inject="SEND_TRUE_STEP")
    if_false: Target = tag("send_false_to", "The step for the others.", inject="SEND_FALSE_STEP")
    condition: Condition = tag("compare/condition", "The condition.", inject="CONDITION", code="id_condition")
    old_keys: tuple[str, ...] = tag("compare/key/name", "The fields of a condition in the form of Kettle 2: refused.")

    def validate(self) -> None:
        if self.old_keys:
            raise Unsupported("A condition in the form of Kettle 2 (<key>) is not supported. Save the file in Spoon.")


class FilterRows(Operator[Settings]):
    effects = always(ROW_BY_ROW)
    targets: dict[bool, str]

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses(list(settings.condition.fields()))

    def start(self) -> None:
        """As in Kettle, a target that has been deleted from the file is no target."""
        listed = {True: self.settings.if_true, False: self.settings.if_false}
        steps = self.context.definition.all_steps
        self.targets = {holds: step for holds, step in listed.items() if step.lower() in steps}

    def process(self, batch: Batch) -> Iterator[Output]:
        holds = self.settings.condition.holds(batch)
        if not self.targets:
            yield batch.filter(holds)
        for wanted, target in self.targets.items():
            yield Routed(target, batch.filter(holds if wanted else ~holds))
