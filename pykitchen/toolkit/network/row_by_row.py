"""The base of steps that ask a server something for each row."""

from collections.abc import Iterator, Mapping

from pykitchen.api import Batch, Failure, KettleError, Operator, Output, Rejected, S
from pykitchen.core.errors import describe


class RowByRow(Operator[S]):
    """Each row goes on as soon as it is done, so that later steps learn of it even if the next one fails."""

    _prepared = False

    def named_fields(self) -> list[str]:
        """The fields that `handle` reads; blank names stand for empty values."""
        raise NotImplementedError

    def handle(self, row: Batch, texts: Mapping[str, str]) -> Batch:
        raise NotImplementedError

    def before_rows(self) -> None:
        """Prepare, when the first row has come. An error here fails the step, whatever its error handling."""

    def without_rows(self, batch: Batch) -> Batch:
        return batch

    def process(self, batch: Batch) -> Iterator[Output]:
        columns = {name: batch[name].texts() for name in self.named_fields() if name}
        if not len(batch):
            yield self.without_rows(batch)
        elif not self._prepared:
            self.before_rows()
            self._prepared = True
        for position, row in enumerate(batch.pieces(1)):
            self.stop.check()
            try:
                done = self.handle(row, {"": ""} | {name: texts[position] or "" for name, texts in columns.items()})
            except (KettleError, OSError) as error:
                yield Rejected(batch, [Failure(position, describe(error))])
            else:
                yield done
