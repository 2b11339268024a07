"""Dummy: passes its rows on."""

from pykitchen.api import Batch, NoSettings, Operator


class Dummy(Operator[NoSettings]):
    any_layout = True

    def process(self, batch: Batch) -> Batch:
        return batch
