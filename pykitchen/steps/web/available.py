"""Check if web service is available."""

from collections.abc import Sequence

from pykitchen.api import UNKNOWN, Effects, Field, KettleError, Tags, Type, always, tag
from pykitchen.net import http
from pykitchen.toolkit.each_row import EachRow, Row, filled


class Settings(Tags):
    url_field: str = tag("urlField", "The field with the address.")
    result_field: str = tag("resultfieldname", "Field for whether a GET succeeds.")
    connect_millis: int = tag("connectTimeOut", "How long connecting may take.", variables=True)
    read_millis: int = tag("readTimeOut", "How long the server may stay silent.", variables=True)


class WebServiceAvailable(EachRow[Settings]):
    error_code = "WebServiceAvailable001"
    effects = always(Effects(asks=[UNKNOWN]))

    def start(self) -> None:
        self.reads, self.adds = [self.settings.url_field], [Field(self.settings.result_field, Type.BOOLEAN)]

    def handle(self, row: Row) -> Sequence[bool]:
        s = self.settings
        url = filled(row, s.url_field)
        client = http.Client(self.stop, None, http.Proxy.of_system(url), s.connect_millis / 1000, s.read_millis / 1000)
        try:
            with client, client.open("GET", url) as reply:
                return [reply.status < 400]
        except KettleError as error:
            self.log.detailed(str(error))
            return [False]
