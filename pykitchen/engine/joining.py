"""The result of an entry that has launched parallel branches, once they have ended."""

from collections.abc import Sequence

from pykitchen.core.log import Log
from pykitchen.engine.result import Result
from pykitchen.values.batch import Batch


def joined(own: Result, branches: Sequence[Result], log: Log) -> Result:
    """A branch that is only false, like a condition, changes nothing. One that has failed counts as an error."""
    errors = own.errors + sum(_errors(branch) for branch in branches)
    counts = sum((branch.counts for branch in branches if branch.counts is not own.counts), own.counts)
    result = own.but(errors=errors, counts=counts)
    if rows := [branch.rows for branch in branches if branch.rows is not own.rows and len(branch.rows)]:
        alike = [batch for batch in rows if batch.frame.schema == rows[0].frame.schema]
        if len(alike) < len(rows):
            log.minimal("Parallel branches ended with unlike result rows; only those like the first are kept")
        result = result.but(rows=Batch.concat(alike))
    return result.with_files(*(file for branch in branches for file in branch.files.values()))


def _errors(branch: Result) -> int:
    return max(branch.errors, 1) if branch.unanswered else branch.errors
