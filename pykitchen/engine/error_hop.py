"""Rows that a step rejects."""

from pykitchen.engine.result import Counts
from pykitchen.engine.step import Rejected
from pykitchen.errors import KettleError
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

    def excess(self, rejected: Rejected, counts: Counts, rows_before: int) -> tuple[int, KettleError] | None:
        """If these rejections pass a limit: how many it takes, and the error. Judged row by row, as in Kettle."""
        if self.max_errors <= 0 and self.max_percent <= 0:
            return None
        for taken, failure in enumerate(rejected.failures, start=1):
            total, read = counts.rejected + taken, rows_before + failure.row + 1
            if 0 < self.max_errors < total:
                return taken, KettleError(f"{total} rows were rejected, more than the maximum of {self.max_errors}")
            if counts.read and read >= self.min_rows and 0 < self.max_percent < 100 * total / read:
                return taken, KettleError(f"{total} of {read} rows were rejected, more than {self.max_percent}%")
        return None
