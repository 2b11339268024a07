"""Web services lookup: calls an operation of a SOAP service, and makes rows of its reply."""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from xml.sax.saxutils import quoteattr

from lxml import etree

from pykitchen.api import Batch, Effects, KettleError, Password, Step, Tags, differences, locate, tag
from pykitchen.formats.text import charsets
from pykitchen.formats.xml import documents, wsdl
from pykitchen.net import http
from pykitchen.rows.groups import groups
from pykitchen.toolkit.files.selection import beside
from pykitchen.toolkit.network.soap import Parameter, as_text
from pykitchen.values.batch import ONE_ROW

Element = etree._Element
Found = dict[str, Any]
"""The values of one row, by their names in the service."""

_NAMESPACES = (
    'xmlns:soapenv="http://schemas.xmlsoap.org/soap/envelope/" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
)


class Settings(Tags):
    no_effect = ("wsOutFieldContainer",)

    url: str = tag("wsURL", "The address of the WSDL.", variables=True, required=True)
    operation: str = tag("wsOperation", "The operation.", required=True)
    request: str = tag("wsOperationRequest", "The request's element, if it has another name.")
    namespace: str = tag("wsOperationNamespace", "Its namespace.")
    container: str = tag("wsInFieldContainer", "An element around all rows of a request.")
    argument: str = tag("wsInFieldArgument", "An element around each.")
    parameters: tuple[Parameter, ...] = tag("fieldsIn/field", "What is sent.")
    results: tuple[Parameter, ...] = tag("fieldsOut/field", "The fields to add.")
    rows_at_once: int = tag("callStep", "The rows of one request.", default=1000)
    keeps_input: bool = tag("passingInputData", "Results stand beside the last row of their request.")
    compatible: bool = tag("compatible", "A single result is looked for at any depth, as in Kettle 2.", default=True)
    result_argument: str = tag("wsOutFieldArgument", "The element that is then looked for.")
    repeating: str = tag("repeating_element", "The element of a row, if not the children of the response.")
    whole_reply: bool = tag("reply_as_string", "The first result is the whole reply.")
    user: str = tag("httpLogin", "The user, for basic authentication.", variables=True)
    password: Password = tag("httpPassword", "The password.")
    proxy_host: str = tag("proxyHost", "The proxy, if any.", variables=True)
    proxy_port: int = tag("proxyPort", "Its port.", default=8080, variables=True)
    stored_as = {
        f"fields{side}/field/{part.replace('_', '')}": f"field{side}_{part}"
        for side in ("In", "Out")
        for part in ("name", "ws_name", "xsd_type")
    }


class WebServiceLookup(Step[Settings]):
    client: http.Client

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(sends_to=[settings.url], difference=differences.CERTIFICATES)

    def start(self) -> None:
        settings = self.settings
        login = http.Login(settings.user, settings.password) if settings.user.strip() else None
        proxy = http.Proxy(settings.proxy_host.strip(), settings.proxy_port) if settings.proxy_host.strip() else None
        self.client = self.resources.enter_context(http.Client(self.stop, login, proxy))

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        operation = None
        for rows in self._requests():
            operation = operation or wsdl.Description(settings.url, self._fetched).operation(settings.operation)
            found = self._found(self._reply(operation, rows))
            columns = [each.column([row.get(each.name) for row in found]) for each in settings.results]
            yield beside(rows.slice(-1) if settings.keeps_input else ONE_ROW, columns, len(found))

    def _requests(self) -> Iterator[Batch]:
        """An operation without parameters is called even if no row comes."""
        yield from groups(self.read(), max(self.settings.rows_at_once, 1))
        if not self.counts.read and not self.settings.parameters:
            yield ONE_ROW

    def _fetched(self, url: str) -> Element:
        if not url.lower().startswith(("http:", "https:")):
            return documents.parse(locate(url)).getroot()
        with self.client.open("GET", url) as reply:
            return documents.parse(_text_of(reply)).getroot()

    def _reply(self, operation: wsdl.Operation, rows: Batch) -> str:
        settings = self.settings
        action = operation.action or f"{settings.namespace.removesuffix('/')}/{settings.operation}"
        headers = [("Content-Type", "text/xml;charset=UTF-8"), ("SOAPAction", f'"{action}"')]
        with self.client.open("POST", operation.endpoint, headers, self._envelope(operation, rows).encode()) as reply:
            return _text_of(reply)

    def _envelope(self, operation: wsdl.Operation, rows: Batch) -> str:
        settings = self.settings
        in_header = [each for each in settings.parameters if each.name in operation.headers]
        in_body = [each for each in settings.parameters if each.name not in operation.headers]
        header = self._elements(in_header, rows, operation.qualified) if in_header else ""
        body = _within(settings.container, self._elements(in_body, rows, operation.qualified))
        return (
            '<?xml version="1.0" encoding="UTF-8"?>'
            f"<soapenv:Envelope {_NAMESPACES} xmlns:ns={quoteattr(settings.namespace)}>"
            f"<soapenv:Header>{header}</soapenv:Header>"
            f"<soapenv:Body>{_within(settings.request or settings.operation, body)}</soapenv:Body>"
            "</soapenv:Envelope>"
        )

    def _elements(self, parameters: Sequence[Parameter], rows: Batch, qualified: bool) -> str:
        of_rows = [""] * len(rows)
        for parameter in parameters:
            name = f"ns:{parameter.name}" if qualified else parameter.name
            for row, content in enumerate(parameter.contents(rows[parameter.field])):
                of_rows[row] += f'<{name} xsi:nil="true"/>' if content is None else f"<{name}>{content}</{name}>"
        return "".join(_within(self.settings.argument, elements) for elements in of_rows)

    def _found(self, reply: str) -> list[Found]:
        settings = self.settings
        if not settings.results:
            return [{}] if settings.whole_reply else []
        first = settings.results[0]
        is_alone = len(settings.results) == 1
        body = documents.parse(reply).find("{*}Body")
        if body is None:
            raise KettleError("The service's reply is no SOAP envelope")
        if settings.compatible and is_alone and first.name == settings.result_argument:
            return [{first.name: first.value(each)} for each in body.iter(f"{{*}}{first.name}")]
        if settings.whole_reply:
            return [{first.name: reply}]
        if settings.repeating:
            return self._rows([each for each in body.iter("*") if documents.written_name(each) == settings.repeating])
        response = body.find("*")
        if response is None:
            return []
        if is_alone and first.name == documents.written_name(response):
            return [{first.name: as_text(response)}]
        return self._rows(response.findall("*"))

    def _rows(self, elements: Sequence[Element]) -> list[Found]:
        """Elements that are results make one row together. Otherwise each makes a row of its children."""
        if together := self._values(elements):
            return [together]
        rows = [self._values(element.findall("*")) for element in elements]
        return rows if any(rows) else []

    def _values(self, elements: Sequence[Element]) -> Found:
        by_name = {etree.QName(each).localname: each for each in elements}
        by_name |= {documents.written_name(each): each for each in elements}
        return {each.name: each.value(by_name[each.name]) for each in self.settings.results if each.name in by_name}


def _within(name: str, content: str) -> str:
    return f"<ns:{name}>{content}</ns:{name}>" if name else content


def _text_of(reply: http.Reply) -> str:
    content = reply.content()
    _, charset = http.media_type(reply.headers.get("Content-Type", ""))
    if reply.status != 200:
        fault = re.search(rb"<faultstring[^>]*>([^<]*)", content)
        reason = f": {fault[1].decode(errors='replace')}" if fault else ""
        raise KettleError(f"{reply.server} answered {reply.status} {reply.reason}{reason}")
    return charsets.decoded(content, charset or "UTF-8", f"The reply of {reply.server}")
