"""The elements that Spoon keeps in its metastore, a file for each."""

from pathlib import Path

from lxml import etree

from pykitchen.core import system
from pykitchen.core.errors import KettleError


def folder(element_type: str) -> Path:
    root = system.setting("PENTAHO_METASTORE_FOLDER") or Path(system.setting("user.home"), ".pentaho")
    return Path(root, "metastore", "pentaho", element_type)


def find(element_type: str, name: str) -> dict[str, str] | None:
    """The values of the element with this name, by their ids."""
    for path in sorted(folder(element_type).glob("*.xml")):
        try:
            root = etree.parse(path, etree.XMLParser(resolve_entities=False, no_network=True)).getroot()
        except etree.XMLSyntaxError as error:
            raise KettleError(f"{path} is not well-formed XML: {error.msg}") from None
        values = {
            child.findtext("id") or "": child.findtext("value") or "" for child in root.iterfind("children/child")
        }
        if (values.get("name") or root.findtext("name") or "").lower() == name.lower() and values:
            return values
    return None
