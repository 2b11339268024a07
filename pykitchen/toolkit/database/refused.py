"""The rows that go on when a database has refused others."""

from collections.abc import Sequence

from pykitchen.api import Batch, Failure
from pykitchen.values.exact import row_numbers


def without_failed(batch: Batch, failures: Sequence[Failure]) -> Batch:
    if not failures:
        return batch
    return batch.filter(~row_numbers(len(batch)).is_in([failure.row for failure in failures]))
