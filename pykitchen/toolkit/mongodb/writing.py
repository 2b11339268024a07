"""What the steps that change a collection share."""

from collections.abc import Mapping
from typing import Any

from pykitchen.api import Step, Tags, tag
from pykitchen.toolkit.mongodb.connection import Server


class WriteSettings(Tags):
    server: Server = tag(".", "The collection.")
    concern: str = tag("write_concern", "How many members must have a write.", variables=True)
    concern_millis: int = tag("w_timeout", "The wait for them.", variables=True)
    journal: bool = tag("journaled_writes", "Wait for the journal.")
    retries: int = tag(
        "write_retries", "Tries more if no server is found.", default=5, variables=True, inject="RETRY_NUMBER"
    )
    delay: int = tag("write_retry_delay", "Seconds between them.", default=10, variables=True, inject="RETRY_DELAY")

    @property
    def write_concern(self) -> dict[str, Any]:
        """Those of pymongo's options that are set."""
        members = int(self.concern) if self.concern.isdecimal() else self.concern
        options = {"w": members, "wTimeoutMS": self.concern_millis, "journal": self.journal}
        return {name: value for name, value in options.items() if value}


def send(step: Step[Any], collection: Any, requests: Mapping[int, Any]) -> tuple[int, str] | None:
    """Make the requests of these rows, in order. Gives the row that the server has refused, if any, and its reason."""
    from pymongo.errors import BulkWriteError

    if not requests:
        return None
    _await_server(step, collection)
    try:
        collection.bulk_write(list(requests.values()))
    except BulkWriteError as error:
        refusals = error.details["writeErrors"]
        if not refusals:
            raise
        return list(requests)[refusals[0]["index"]], f"MongoDB: {refusals[0]['errmsg']}"
    return None


def _await_server(step: Step[Any], collection: Any) -> None:
    """Only this is tried again, so that nothing is written twice."""
    from pymongo.errors import ConnectionFailure

    for _ in range(step.settings.retries):
        try:
            collection.database.command("ping")
            return
        except ConnectionFailure:
            step.stop.sleep(step.settings.delay)
