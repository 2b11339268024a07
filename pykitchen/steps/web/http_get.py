"""HTTP client: a GET for each row."""

from collections.abc import Sequence
from typing import Any

from pykitchen.api import Effects, differences, named, tag
from pykitchen.toolkit.each_row import Row
from pykitchen.toolkit.network.web_calls import Argument, Header, TimedCall, TimedCalling, form, pairs, with_query


class Settings(TimedCall):
    parameters: tuple[Argument, ...] = tag("lookup/arg", "Added to the address's query.")
    headers: tuple[Header, ...] = tag("lookup/header", "The request's headers.")


class HttpGet(TimedCalling[Settings]):
    error_code = "HTTP001"

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(asks=named(settings.url, unknown=settings.url_in_field), difference=differences.CERTIFICATES)

    def start(self) -> None:
        self.prepare(self.new_client(), (each.field for each in self.settings.find(Argument)))

    def handle(self, row: Row) -> Sequence[Any]:
        url = with_query(self.url(row), form(pairs(self.settings.parameters, row)))
        return self.call("GET", url, pairs(self.settings.headers, row))

    def default_charset(self, media_type: str) -> str:
        return self.settings.encoding or super().default_charset(media_type)
