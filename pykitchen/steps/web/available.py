"""Check if web service is available."""

from collections.abc import Sequence

from pykitchen.api import UNKNOWN, Effects, Field, KettleError, Type, always, tag
from pykitchen.toolkit.each_row import EachRow, Row, filled
from pykitchen.toolkit.network.probe import Probe


class Settings(Probe):
    url_field: str = tag("urlField", "The field with the address.")
    result_field: str = tag("resultfieldname", "Field for whether a GET succeeds.")


class WebServiceAvailable(EachRow[Settings]):
    error_code = "WebServiceAvailable001"
    effects = always(Effects(asks=[UNKNOWN]))

    def start(self) -> None:
        self.reads = [self.settings.url_field]
        self.adds = [Field(self.settings.result_field, Type.BOOLEAN)]

    def handle(self, row: Row) -> Sequence[bool]:
        url = filled(row, self.settings.url_field)
        client = self.settings.client(url, self.stop)
        try:
            with client, client.open("GET", url) as reply:
                return [reply.status < 400]
        except KettleError as error:
            self.log.detailed(str(error))
            return [False]
