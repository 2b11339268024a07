"""XSLT 1.0 with EXSLT. A stylesheet can read local files, but neither write any nor reach the network."""

from collections.abc import Mapping
from typing import Any

from lxml import etree

from pykitchen.api import KettleError
from pykitchen.steps.xml_tools.documents import Source, named, parse

_XSL = "{http://www.w3.org/1999/XSL/Transform}"
_FORBIDDEN = ("write_file", "create_dir", "read_network", "write_network")


class Stylesheet:
    def __init__(self, source: Source, output: Mapping[str, str] | None = None) -> None:
        """output: attributes of `xsl:output`, which replace the stylesheet's own."""
        self._name, root = named(source), parse(source).getroot()
        version = root.get(f"{_XSL}version") or root.get("version") or "1.0"
        if not version.startswith("1"):
            raise KettleError(f"{self._name} is XSLT {version}; only 1.0 is supported")
        access = etree.XSLTAccessControl(**dict.fromkeys(_FORBIDDEN, False))
        try:
            if output:
                etree.SubElement(root, f"{_XSL}output", dict(output))
            self._transform = etree.XSLT(root, access_control=access)
        except (etree.XSLTParseError, ValueError) as error:
            raise KettleError(f"{self._name} is not a valid stylesheet: {error}") from None

    def content(self, source: Source, parameters: Mapping[str, str]) -> bytes:
        """The result, in the stylesheet's encoding."""
        return bytes(self._apply(source, parameters))

    def text(self, source: Source, parameters: Mapping[str, str]) -> str:
        return str(self._apply(source, parameters))

    def _apply(self, source: Source, parameters: Mapping[str, str]) -> etree._XSLTResultTree:
        try:
            quoted: dict[str, Any] = {name: etree.XSLT.strparam(value) for name, value in parameters.items()}
            return self._transform(parse(source), **quoted)
        except (etree.XSLTApplyError, ValueError) as error:
            raise KettleError(f"{named(source)} cannot be transformed by {self._name}: {error}") from None
