"""Decides, as each row of a batch is refused, whether its step goes on."""

from pykitchen.core.errors import Failure
from pykitchen.db.commits import Tolerance


class Refusals:
    def __init__(self, tolerates: Tolerance | None, unlimited: bool) -> None:
        """Without a tolerance, the first is too many."""
        self.goes_on = tolerates is not None
        """The transaction has to outlast a refusal."""
        self.unlimited = self.goes_on and unlimited
        """Then they need not be noted."""
        self.too_many = False
        self.offset = 0
        """The rows of the batch before those that are being taken through."""
        self._tolerates = tolerates
        self._failures: list[Failure] = []

    def note(self, failure: Failure) -> None:
        self._failures.append(failure._replace(row=self.offset + failure.row))
        self.too_many |= self._tolerates is None or not self._tolerates(self._failures)
