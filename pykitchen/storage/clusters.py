"""Named clusters, as Spoon keeps them in its metastore."""

import re
from dataclasses import replace
from pathlib import Path

from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.storage import context, metastore
from pykitchen.storage.address import Address, split

_ELEMENT_TYPE = "NamedCluster"


def folder() -> Path:
    return metastore.folder(_ELEMENT_TYPE)


def find(name: str) -> Address | None:
    """The NameNode of the cluster with this name, if the metastore has one."""
    values = described(name)
    return address(name, values) if values else None


def described(name: str) -> dict[str, str]:
    """The ids and values of the metastore's cluster with this name; none if there is no such cluster."""
    return metastore.find(_ELEMENT_TYPE, name) or {}


def address(name: str, values: dict[str, str]) -> Address:
    """`values` has the ids of a metastore element."""
    scheme = values.get("storageScheme") or "hdfs"
    if scheme != "hdfs" or "Y" in (values.get("useGateway"), values.get("mapr")):
        raise Unsupported(f"The cluster [{name}] is behind a gateway or does not store in HDFS, which is not supported")
    keys = "hdfsHost", "hdfsPort", "hdfsUsername"
    host, port, user = (context.variables().expand(values.get(key, "")).strip() for key in keys)
    server, _ = split(f"hdfs://{host}:{port}/")
    return Address("hdfs", server.host, server.port, user)


def on_cluster(name: str, cluster: Address | None) -> str:
    """A path or an `hdfs:` URL as a URL of this cluster. Any other URL, and any name without a cluster, stays."""
    if not (cluster and cluster.host) or re.match(r"(?!hdfs:)\w\w+:", name):
        return name
    if not name.startswith("hdfs:"):
        return f"{cluster.url}/{name.lstrip('/')}"
    given, path = split(name)
    return replace(cluster, user=cluster.user or given.user).url + path


def resolved(url: str) -> str:
    """`hc://name/path` as an `hdfs:` URL."""
    cluster, path = split(url)
    found = find(cluster.host.replace("%20", " "))
    if not found:
        raise KettleError(f"The named cluster [{cluster.host}] is not in {folder()}. Copy its file there from Spoon's.")
    return found.url + path
