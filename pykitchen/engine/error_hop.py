"""Rows that a step rejects."""

import math

from pykitchen.core.errors import KettleError
from pykitchen.engine.outputs import Rejected
from pykitchen.model.tags import Tags, tag
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type


class ErrorHandling(Tags):
    target: str = tag("target_step", "The step that gets the rejected rows.")
    count_field: str = tag("nr_valuename", "Field for the number of errors.", variables=True)
    description_field: str = tag("descriptions_valuename", "Field for the message.", variables=True)
    fields_field: str = tag("fields_valuename", "Field for the names of the bad fields.", variables=True)
    code_field: str = tag("codes_valuename", "Field for the error code.", variables=True)
    max_errors: int = tag("max_errors", "The run fails past this many rejected rows.", variables=True)
    max_percent: int = tag("max_pct_errors", "The run fails past this share of rejected rows.", variables=True)
    min_rows: int = tag("min_pct_rows", "Rows to read before the share counts.", variables=True)

    def limits(self) -> "ErrorLimits":
        return ErrorLimits(self.max_errors, self.max_percent, self.min_rows)

    def rows(self, rejected: Rejected, code: str | None) -> Batch:
        """The rows as they came in, with the named error fields."""
        failures = rejected.failures
        added = [
            (Field(self.count_field, Type.INTEGER, 3, 0), [failure.errors for failure in failures]),
            (Field(self.description_field), [failure.message for failure in failures]),
            (Field(self.fields_field), [failure.field for failure in failures]),
            (Field(self.code_field), [failure.code or code for failure in failures]),
        ]
        rows = rejected.batch.take([failure.row for failure in failures])
        return rows.add(*(Column.of(field, values) for field, values in added if field.name))  # type: ignore[arg-type]


class TooManyRejected(KettleError):
    """A limit of the error hop is passed."""


class ErrorLimits:
    """Judged as in Kettle: at each rejected row, and when the share first counts."""

    def __init__(self, max_errors: int = 0, max_percent: int = 0, min_rows: int = 0) -> None:
        self._max_errors = max_errors
        self._max_percent = max_percent
        self._min_rows = max(min_rows, 1)
        self.group = 1
        """A step that hands its rows over in groups of this size learns of rejections only at the end of each."""

    @property
    def are_none(self) -> bool:
        return self._max_errors <= 0 and self._max_percent <= 0

    @property
    def share_counts_from(self) -> int:
        """The row at which earlier rejections are judged, or 0."""
        return self._group_end(self._min_rows) if self._max_percent > 0 else 0

    def passed(self, rejected: int, read: int) -> TooManyRejected | None:
        """The error, if so many rejections among so many rows are too many."""
        if 0 < self._max_errors < rejected:
            return TooManyRejected(f"{rejected} rows were rejected, more than the maximum of {self._max_errors}")
        if read >= self._min_rows and 0 < self._max_percent < 100 * rejected / read:
            return TooManyRejected(f"{rejected} of {read} rows were rejected, more than {self._max_percent}%")
        return None

    def passed_at(self, rejected: int, row: int) -> TooManyRejected | None:
        """For the rejection of this row, counted from 1."""
        return self.passed(rejected, self._group_end(row))

    def _group_end(self, row: int) -> int:
        return math.ceil(row / self.group) * self.group
