"""Copy rows to result: hands the rows to whatever runs next.

>>> counting = transformation(grid("count:Integer", [7]), step("RowsToResult"))
>>> is_seven = entry("SIMPLE_EVAL", fieldname="count", fieldtype="number", comparevalue=7)
>>> passes(entry("TRANS", filename=counting), is_seven)
True
"""

from pykitchen.api import Batch, Effects, NoSettings, Operator, always
from pykitchen.rows.layouts import Layout


class CopyRowsToResult(Operator[NoSettings]):
    """The rows of several such steps take the layout of the first to arrive."""

    effects = always(Effects(stays_because="it acts on the whole run"))
    rows: list[Batch]
    layout: Layout

    def start(self) -> None:
        unused: tuple[list[Batch], Layout] = ([], Layout())
        self.rows, self.layout = self.context.shared(type(self), unused)
        self.context.give_result_rows(self.rows)

    def process(self, batch: Batch) -> Batch:
        self.rows.append(self.layout.fit(batch.settled(), self.name) if len(batch) else batch.settled())
        return batch
