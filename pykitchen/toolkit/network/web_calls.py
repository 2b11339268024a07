"""What REST client, HTTP client and HTTP post share: the address, the login and the fields of the reply."""

import json
import time
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO, ClassVar, TypeVar
from urllib.parse import quote_plus

from pykitchen.api import Field, KettleError, Password, SecretField, Tags, Type, tag
from pykitchen.core import redaction
from pykitchen.formats.text import charsets
from pykitchen.net import http
from pykitchen.toolkit.each_row import EachRow, Row, filled

Pairs = Sequence[tuple[str, str | None]]


class Call(Tags):
    url: str = tag("url", "The address.", variables=True)
    url_in_field: bool = tag("urlInField", "Each row has its own.")
    url_field: str = tag("urlField", "The field that holds it.", variables=True)
    user: str = tag("httpLogin", "The user, for basic authentication.", variables=True)
    password: Password = tag("httpPassword", "The password.")
    proxy_host: str = tag("proxyHost", "The proxy, if any.", variables=True)
    proxy_port: int = tag("proxyPort", "Its port.", default=8080, variables=True)
    body_field: str = tag("result/name", "Field for the reply.", variables=True)
    status_field: str = tag("result/code", "Field for its status.", variables=True)
    time_field: str = tag("result/response_time", "Field for the milliseconds that it took.", variables=True)
    headers_field: str = tag("result/response_header", "Field for its headers, as JSON.", variables=True)

    @property
    def login(self) -> http.Login | None:
        return http.Login(self.user, self.password) if self.user.strip() else None

    def proxy(self, login: http.Login | None = None) -> http.Proxy | None:
        return http.Proxy(self.proxy_host.strip(), self.proxy_port, login) if self.proxy_host.strip() else None


class TimedCall(Call):
    no_effect = ("closeIdleConnectionsTime",)

    encoding: str = tag("encoding", "The charset of the text.", variables=True)
    connect_millis: int = tag("connectionTimeout", "How long connecting may take.", variables=True)
    read_millis: int = tag("socketTimeout", "How long the server may stay silent.", variables=True)


class Argument(Tags):
    field: str = tag("name", "The field with the value.")
    name: str = tag("parameter", "The name that it is sent under.", variables=True)


class Header(Argument):
    field: SecretField = tag("name", "The field with the value.")


C = TypeVar("C", bound=Call)
T = TypeVar("T", bound=TimedCall)


class Calling(EachRow[C]):
    fails_unauthorized: ClassVar[bool] = False
    client: http.Client

    def prepare(self, client: http.Client, fields: Iterable[str]) -> None:
        settings = self.settings
        self.client = self.resources.enter_context(client)
        self.reads = [settings.url_field, *fields] if settings.url_in_field else list(fields)
        self.adds = [
            Field(settings.body_field),
            Field(settings.status_field, Type.INTEGER, 10, 0),
            Field(settings.time_field, Type.INTEGER, 10, 0),
            Field(settings.headers_field),
        ]

    def url(self, row: Row) -> str:
        return filled(row, self.settings.url_field) if self.settings.url_in_field else self.settings.url

    def default_charset(self, media_type: str) -> str:
        """For a reply that names none."""
        return "UTF-8"

    def call(self, method: str, url: str, headers: Pairs, body: bytes | BinaryIO | None = None) -> Sequence[Any]:
        settings = self.settings
        began = time.monotonic()
        for _, value in headers:
            redaction.remember_header(value or "")
        with self.client.open(method, url, [(name, value or "") for name, value in headers], body) as reply:
            millis = round((time.monotonic() - began) * 1000)
            if reply.status == 401 and self.fails_unauthorized:
                raise KettleError(f"{reply.server}: 401, not authorized. Check the user and the password.")
            content = reply.content()
        media_type, charset = http.media_type(reply.headers.get("Content-Type", ""))
        charset = charset or self.default_charset(media_type)
        text = charsets.decoded(content, charset, f"The reply of {reply.server}") if settings.body_field else ""
        return text, reply.status, millis, settings.headers_field and _as_json(reply)


class TimedCalling(Calling[T]):
    fails_unauthorized = True

    def new_client(self) -> http.Client:
        settings = self.settings
        return http.Client(
            self.stop,
            login=settings.login,
            proxy=settings.proxy(settings.login),
            connect_seconds=settings.connect_millis / 1000,
            read_seconds=settings.read_millis / 1000,
        )

    def default_charset(self, media_type: str) -> str:
        return "UTF-8" if media_type == "application/json" else "ISO-8859-1"


def pairs(arguments: Iterable[Argument], row: Row) -> Pairs:
    return [(each.name, row.get(each.field)) for each in arguments if each.name]


def escaped(text: str, encoding: str = "") -> str:
    """As Java's `URLEncoder` does it."""
    return quote_plus(charsets.encoder(encoding or "UTF-8", "A parameter", False)(text), "*").replace("~", "%7E")


def form(values: Pairs, encoding: str = "") -> str:
    """A null gives the bare name."""
    parts = []
    for name, value in values:
        part = escaped(name, encoding)
        parts.append(part if value is None else f"{part}={escaped(value, encoding)}")
    return "&".join(parts)


def with_query(url: str, query: str) -> str:
    url = url.partition("#")[0]
    if not query or url.endswith(("?", "&")):
        return url + query
    return f"{url}&{query}" if "?" in url else f"{url}?{query}"


def with_default(headers: Pairs, name: str, value: str) -> Pairs:
    return headers if any(given.lower() == name.lower() for given, _ in headers) else [*headers, (name, value)]


def _as_json(reply: http.Reply) -> str:
    """A repeated header gives a list. Kettle's JSON library escapes the slash."""
    lists = {name: reply.headers.getlist(name) for name in reply.headers}
    values = {name: each if len(each) > 1 else each[0] for name, each in lists.items()}
    return json.dumps(values, separators=(",", ":"), ensure_ascii=False).replace("/", "\\/")
