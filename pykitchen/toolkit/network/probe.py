"""What the step and the entry share that check whether a web service is available."""

from pykitchen.api import Tags, tag
from pykitchen.core.stop import Stop
from pykitchen.net import http


class Probe(Tags):
    connect_millis: int = tag("connectTimeOut", "The milliseconds to wait for a connection.", variables=True)
    read_millis: int = tag("readTimeOut", "The milliseconds to wait for the answer.", variables=True)

    def client(self, url: str, stop: Stop) -> http.Client:
        return http.Client(
            stop,
            proxy=http.Proxy.of_system(url),
            connect_seconds=self.connect_millis / 1000,
            read_seconds=self.read_millis / 1000,
        )
