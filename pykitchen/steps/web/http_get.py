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
    def effects(s: Settings) -> Effects:
        return Effects(asks=named(s.url, unknown=s.url_in_field), difference=differences.CERTIFICATES)

    def start(self) -> None:
        self.prepare(self.new_client(), (each.field for each in self.settings.find(Argument)))

    def handle(self, row: Row) -> Sequence[Any]:
        s = self.settings
        return self.call("GET", with_query(self.url(row), form(pairs(s.parameters, row))), pairs(s.headers, row))

    def default_charset(self, media_type: str) -> str:
        return self.settings.encoding or super().default_charset(media_type)
