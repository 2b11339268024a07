"""Copy rows to result: hands the rows to whatever runs next."""

from pykitchen.api import Batch, NoSettings, Operator


class CopyRowsToResult(Operator[NoSettings]):
    def start(self) -> None:
        self.rows = self.transformation.result_rows = self.transformation.shared.setdefault(type(self), [])

    def process(self, batch: Batch) -> Batch:
        self.rows.append(batch.settled())
        return batch
