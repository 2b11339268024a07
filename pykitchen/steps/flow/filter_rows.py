"""Filter rows: keeps or routes rows by a condition."""

from collections.abc import Iterator

from pykitchen.api import Batch, Operator, Output, Routed, Tags, Target, tag
from pykitchen.steps.condition import Condition


class Settings(Tags):
    if_true: Target = tag("send_true_to", "The step for matching rows.", inject="SEND_TRUE_STEP")
    if_false: Target = tag("send_false_to", "The step for the others.", inject="SEND_FALSE_STEP")
    condition: Condition = tag("compare/condition", "The condition.")


class FilterRows(Operator[Settings]):
    def process(self, batch: Batch) -> Iterator[Output]:
        s = self.settings
        holds = s.condition.holds(batch)
        if not (s.if_true or s.if_false):
            yield batch.filter(holds)
        for target, rows in ((s.if_true, holds), (s.if_false, ~holds)):
            if target:
                yield Routed(target, batch.filter(rows))
