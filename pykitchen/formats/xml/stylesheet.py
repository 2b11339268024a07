"""XSLT 1.0 with EXSLT. A stylesheet can read local files, but neither write any nor reach the network."""

from collections.abc import Mapping
from typing import Any

from lxml import etree

from pykitchen.core.errors import KettleError
from pykitchen.formats.xml import xslt2
from pykitchen.formats.xml.documents import Source, named, parse
from pykitchen.formats.xml.xslt2 import XSL
from pykitchen.values.text import charset

_FORBIDDEN = ("write_file", "create_dir", "read_network", "write_network")


class Stylesheet:
    def __init__(self, source: Source, output: Mapping[str, str] | None = None) -> None:
        """output: attributes of `xsl:output`, which replace the stylesheet's own."""
        self._name = named(source)
        root = parse(source).getroot()
        version = root.get(f"{XSL}version") or root.get("version") or "1.0"
        if not version.startswith("1"):
            xslt2.lower(root, self._name)
        access = etree.XSLTAccessControl(**dict.fromkeys(_FORBIDDEN, False))
        self._output = {"encoding": "UTF-8"}
        for declared in root.iterfind(f"{XSL}output"):
            self._output |= {str(name): str(value) for name, value in declared.items()}
        self._output |= output or {}
        try:
            if root.tag.startswith(XSL):
                etree.SubElement(root, f"{XSL}output", self._output)
            self._transform = etree.XSLT(root, extensions=xslt2.FUNCTIONS, access_control=access)
        except (etree.XSLTParseError, ValueError) as error:
            raise KettleError(f"{self._name} is not a valid stylesheet: {error}") from None

    def content(self, source: Source, parameters: Mapping[str, str]) -> bytes:
        """The result, in the stylesheet's encoding."""
        return bytes(self._apply(source, parameters))

    def text(self, source: Source, parameters: Mapping[str, str]) -> str:
        """The result, without the line ends that libxslt adds and Java does not."""
        text = self.content(source, parameters).decode(charset(self._output["encoding"]))
        if self._output.get("method") == "text" or self._output.get("indent") == "yes":
            return text
        if text.startswith("<?xml "):
            text = text.replace("?>\n", "?>", 1)
        return text.removesuffix("\n")

    def _apply(self, source: Source, parameters: Mapping[str, str]) -> etree._XSLTResultTree:
        try:
            quoted: dict[str, Any] = {name: etree.XSLT.strparam(value) for name, value in parameters.items()}
            return self._transform(parse(source), **quoted)
        except (etree.XSLTApplyError, ValueError) as error:
            raise KettleError(f"{named(source)} cannot be transformed by {self._name}: {error}") from None
