"""REST client: a request of any method for each row."""

import ssl
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from pykitchen.api import UNKNOWN, Effects, KettleError, Password, SecretField, differences, locate, named, tag
from pykitchen.formats.text import charsets
from pykitchen.net import calls, http, trust_store
from pykitchen.toolkit.each_row import Row, filled
from pykitchen.toolkit.network.web_calls import Argument, Call, Calling, Pairs, pairs, with_default, with_query

_WITH_BODY = ("POST", "PUT", "PATCH")
_METHODS = ("GET", *_WITH_BODY, "DELETE", "HEAD", "OPTIONS")
_MEDIA_TYPES = {
    "XML": "application/xml",
    "JSON": "application/json",
    "OCTET STREAM": "application/octet-stream",
    "XHTML": "application/xhtml+xml",
    "FORM URLENCODED": "application/x-www-form-urlencoded",
    "ATOM XML": "application/atom+xml",
    "SVG XML": "application/svg+xml",
    "TEXT XML": "text/xml",
}


class Value(Argument):
    field: str = tag("field", "The field with the value.", variables=True)
    name: str = tag("name", "The name that it is sent under.", variables=True)


class Header(Value):
    field: SecretField = tag("field", "The field with the value.", variables=True)


class Settings(Call):
    refused = {"ignoreSsl": "Trusting every certificate, rather than those in PYKITCHEN_CA_FILE,"}
    no_effect = ("preemptive",)

    method: str = tag("method", "The method. It decides whether parameters and a body are sent.", variables=True)
    method_in_field: bool = tag("dynamicMethod", "Each row has its own.")
    method_field: str = tag("methodFieldName", "The field that holds it.", variables=True)
    content_field: str = tag("bodyField", "The field with the body.", variables=True)
    content_type: str = tag("applicationType", "The body's type, unless a header gives it.")
    headers: tuple[Header, ...] = tag("headers/header", "The request's headers.")
    parameters: tuple[Value, ...] = tag("parameters/parameter", "Added to the query, but not for a GET.")
    matrix: tuple[Value, ...] = tag("matrixParameters/matrixParameter", "Added to the path, but not for a GET.")
    trust_store: str = tag("trustStoreFile", "A JKS, PKCS12 or PEM file of the certificates to trust.", variables=True)
    trust_store_password: Password = tag("trustStorePassword", "Its password.")
    connect_millis: int = tag("connectionTimeout", "How long connecting may take.", variables=True)
    read_millis: int = tag("readTimeout", "How long the server may stay silent.", variables=True)


class Rest(Calling[Settings]):
    error_code = "Rest001"
    content_field: str
    parameters: tuple[Value, ...]
    matrix: tuple[Value, ...]

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            sends_to=named(settings.url, unknown=settings.url_in_field) or [UNKNOWN],
            reads_files=named(settings.trust_store),
            difference=differences.CERTIFICATES,
        )

    def start(self) -> None:
        settings = self.settings
        if not (settings.method or settings.method_in_field):
            raise KettleError("No HTTP method is set")
        self.content_field = settings.content_field if settings.method in _WITH_BODY else ""
        has_parameters = settings.method in (*_WITH_BODY, "DELETE")
        self.parameters = settings.parameters if has_parameters else ()
        self.matrix = settings.matrix if has_parameters else ()
        fields = [self.content_field, *(each.field for each in (*settings.headers, *self.parameters, *self.matrix))]
        self.prepare(self._new_client(), [settings.method_field, *fields] if settings.method_in_field else fields)

    def handle(self, row: Row) -> Sequence[Any]:
        settings = self.settings
        method = filled(row, settings.method_field) if settings.method_in_field else settings.method
        if method not in _METHODS:
            raise KettleError(f"The method [{method}] is none of {', '.join(_METHODS)}")
        url = self._url_with_parameters(row)
        headers = pairs(settings.headers, row)
        if method not in _WITH_BODY:
            return self.call(method, url, headers)
        headers = with_default(headers, "Content-Type", _MEDIA_TYPES.get(settings.content_type, "text/plain"))
        content_type = next(value for name, value in headers if name.lower() == "content-type")
        _, charset = http.media_type(content_type or "")
        encode = charsets.encoder(charset or "UTF-8", "The body")
        return self.call(method, url, headers, encode(row.text(self.content_field)))

    def _url_with_parameters(self, row: Row) -> str:
        path, mark, query = self.url(row).partition("?")
        url = ";".join([path, *_escaped(pairs(self.matrix, row))]) + mark + query
        return with_query(url, "&".join(_escaped(pairs(self.parameters, row))))

    def _new_client(self) -> http.Client:
        """With a proxy, the login is the proxy's."""
        settings = self.settings
        proxy = settings.proxy(settings.login)
        return http.Client(
            self.stop,
            login=None if proxy else settings.login,
            proxy=proxy,
            connect_seconds=settings.connect_millis / 1000,
            read_seconds=settings.read_millis / 1000,
            tls=self._trust(),
        )

    def _trust(self) -> ssl.SSLContext | None:
        settings = self.settings
        if not settings.trust_store:
            return None
        file = locate(settings.trust_store)
        return calls.trusting(trust_store.certificates(file.read_bytes(), settings.trust_store_password, file))


def _escaped(values: Pairs) -> list[str]:
    return [f"{quote(name, '')}={quote(value or '', '')}" for name, value in values]
