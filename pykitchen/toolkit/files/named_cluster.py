"""The cluster that a Hadoop step or entry names beside a path."""

import json
import re
from contextlib import suppress
from urllib.parse import quote, unquote

from pykitchen.core.errors import KettleError
from pykitchen.model import passwords
from pykitchen.model.definitions import Definition
from pykitchen.model.xml import Node
from pykitchen.storage import clusters
from pykitchen.storage.address import Address

_NO_CLUSTER = re.compile(r"(LOCAL|STATIC|S3)-.*|<?(Local|Static|S3)>?|")
"""What Spoon saves for a local file, a URL as it is, and S3."""
_ENCRYPTED = re.compile(r"(?<=:)Encrypted(?: |%20)[0-9a-f]+(?=@)")


def placed(name: str, cluster: str, definition: Definition, copy: Node | None = None) -> str:
    """A file's URL. The cluster is looked for in the metastore, then in the copies that Spoon embeds."""
    name = _ENCRYPTED.sub(lambda found: quote(passwords.decrypt(unquote(found[0])), ""), name)
    if name.startswith("hc://"):
        host, _, path = name.removeprefix("hc://").partition("/")
        cluster = unquote(host)
        name = "/" + path
    if not name or _NO_CLUSTER.fullmatch(cluster):
        return name
    found = clusters.find(cluster) or _embedded(cluster, definition, copy)
    if not (found and found.host) and not re.match(r"\w\w+:", name):
        raise KettleError(
            f"The named cluster [{cluster}] is not in {clusters.folder()}, or has no host. "
            "Copy its file there from Spoon's, or give the file as an hdfs: URL."
        )
    return clusters.on_cluster(name, found)


def declared(name: str, cluster: str) -> str:
    """For the effects: a file on a named cluster as an `hc:` URL, which needs no look at the metastore."""
    if not name or _NO_CLUSTER.fullmatch(cluster) or re.match(r"(?!hdfs:)\w\w+:", name):
        return name
    path = re.sub(r"^hdfs://[^/]*", "", name)
    return f"hc://{quote(cluster)}/{path.lstrip('/')}"


def value(cluster: str, key: str, definition: Definition) -> str:
    """One of a cluster's settings, such as `zooKeeperHost`; empty if there is no such cluster."""
    return (clusters.described(cluster) or _embedded_values(cluster, definition, None)).get(key, "")


def _embedded(cluster: str, definition: Definition, copy: Node | None) -> Address | None:
    values = _embedded_values(cluster, definition, copy)
    return clusters.address(cluster, values) if values else None


def _embedded_values(cluster: str, definition: Definition, copy: Node | None) -> dict[str, str]:
    copies = [{child.get("id"): child.get("value") for child in copy.all("child")}] if copy else []
    for group in definition.root.all("attributes/group"):
        if '"type":"NamedCluster"' not in group.get("name"):
            continue
        for element in group.all("attribute"):
            with suppress(ValueError, KeyError):
                children = json.loads(element.get("value"))["children"]
                copies.append({child["id"]: child["value"] or "" for child in children})
    return next((values for values in copies if values.get("name") == cluster), {})
