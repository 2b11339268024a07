"""Run configurations, which say where an entry's file runs."""

import json
from typing import NamedTuple

from pykitchen.api import KettleError, Unsupported
from pykitchen.model.definitions import Definition
from pykitchen.storage import metastore

_ELEMENT_TYPE = "Default Run Configuration"


class Destination(NamedTuple):
    server: str
    """A slave server's name, or nothing for this machine."""
    sends_files: bool = False


def configured(name: str, job: Definition) -> Destination | None:
    """The run configuration from the metastore, or else the copy that Spoon embeds in the job."""
    values = metastore.find(_ELEMENT_TYPE, name) or _embedded(name, job)
    if values is None:
        return None
    if values.get("pentaho") == "Y":
        raise Unsupported(f"The run configuration [{name}] hands the file to a Pentaho Server, which is not supported")
    if values.get("remote") != "Y":
        return Destination("")
    if not values.get("server"):
        raise KettleError(f"The run configuration [{name}] is remote, but names no server")
    return Destination(values["server"], values.get("sendResources") == "Y")


def _embedded(name: str, job: Definition) -> dict[str, str] | None:
    groups = [group for group in job.root.all("attributes/group") if f'"{_ELEMENT_TYPE}"' in group.get("name")]
    for group in groups:
        for attribute in group.all("attribute"):
            if attribute.get("key").lower() == name.lower():
                try:
                    return {child["id"]: child["value"] for child in json.loads(attribute.get("value"))["children"]}
                except (ValueError, LookupError, TypeError):
                    raise KettleError(f"The run configuration [{name}] in {job.file} is damaged") from None
    return None
