"""What a WSDL 1.1 document says about calling one of its operations."""

from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import urljoin

from lxml import etree

from pykitchen.core.errors import KettleError

Element = etree._Element

_SOAP_PORTS = ("{http://schemas.xmlsoap.org/wsdl/soap/}address", "{http://schemas.xmlsoap.org/wsdl/soap12/}address")
_SCHEMA = "{http://www.w3.org/2001/XMLSchema}schema"


class Operation(NamedTuple):
    endpoint: str
    action: str
    qualified: bool
    """Its parameters are in the service's namespace."""
    headers: set[str]
    """The parameters that go into the envelope's header."""


class Description:
    """With the documents that it imports, which `fetch` gets."""

    def __init__(self, url: str, fetch: Callable[[str], Element]) -> None:
        self._fetch = fetch
        self._roots: dict[str, Element] = {}
        self._read(url)

    def _read(self, url: str) -> None:
        if url not in self._roots:
            self._roots[url] = self._fetch(url)
            for imported in self._roots[url].iterfind("{*}import"):
                self._read(urljoin(url, imported.get("location", "")))

    def _all(self, path: str) -> Iterator[Element]:
        for root in self._roots.values():
            yield from root.iterfind(path)

    def operation(self, name: str) -> Operation:
        """At the first port that speaks SOAP."""
        addresses = (address for kind in _SOAP_PORTS for address in self._all(f"{{*}}service/{{*}}port/{kind}"))
        address = next(addresses, None)
        if address is None:
            raise KettleError("The address gives no WSDL with a SOAP port")
        binding = str(address.xpath("string(../@binding)")).rpartition(":")[2]
        bindings = [each for each in self._all("{*}binding") if each.get("name") == binding]
        operations = {each.get("name", ""): each for bound in bindings for each in bound.iterfind("{*}operation")}
        if name not in operations:
            raise KettleError(f"The service has no operation [{name}], but: {', '.join(operations)}")
        return Operation(
            endpoint=address.get("location", ""),
            action=str(operations[name].xpath("string(*/@soapAction)")),
            qualified=self._is_qualified(),
            headers={header.get("part", "") for header in operations[name].iterfind("{*}input/{*}header")},
        )

    def _is_qualified(self) -> bool:
        namespace = next(iter(self._roots.values())).get("targetNamespace")
        schemas = (each for each in self._all(f"{{*}}types/{_SCHEMA}") if each.get("targetNamespace") == namespace)
        return any(schema.get("elementFormDefault") == "qualified" for schema in schemas)
