"""Dummy: passes its rows on.

>>> show(grid("id:Integer", [1]), step("Dummy"))
id
1
"""

from pykitchen.api import ROW_BY_ROW, Batch, NoSettings, Operator, Uses, always


class Dummy(Operator[NoSettings]):
    any_layout = True
    effects = always(ROW_BY_ROW)

    @staticmethod
    def uses(settings: NoSettings) -> Uses:
        return Uses()

    def process(self, batch: Batch) -> Batch:
        return batch
