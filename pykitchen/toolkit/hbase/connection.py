"""How the HBase steps reach their table. Kettle asks ZooKeeper; here it is HBase's Thrift server."""

import importlib.util
from contextlib import closing
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, urlsplit

from pykitchen.api import UNKNOWN, KettleError, MissingExtra, Step, Tags, locate, tag
from pykitchen.formats.xml import documents
from pykitchen.storage import context
from pykitchen.toolkit.files import named_cluster
from pykitchen.toolkit.hbase.mapping import TableMapping

if TYPE_CHECKING:
    from pykitchen.net.hbase import Connection, Server

SETTING = "PYKITCHEN_HBASE_THRIFT"


class Cluster(Tags):
    no_effect = ("zookeeper_port", "default_config_url")

    name: str = tag("cluster_name", "The named cluster.", variables=True)
    hosts: str = tag("zookeeper_hosts", "Its ZooKeeper hosts, if it is not known.", variables=True)
    site: str = tag("core_config_url", "Else a file that names them.", variables=True, inject="HBASE_SITE_XML_URL")

    def validate(self) -> None:
        if not importlib.util.find_spec("happybase"):
            raise MissingExtra("HBase", "hbase")

    @property
    def named(self) -> list[str]:
        """For a step's effects."""
        return [self.name or self.hosts or UNKNOWN]

    def connect(self, step: Step[Any]) -> "Connection":
        from pykitchen.net.hbase import Connection

        server = _server(self._address(step))
        try:
            return step.resources.enter_context(closing(Connection(server, step.stop)))
        except KettleError as error:
            raise KettleError(f"{error}. If it is elsewhere, set {SETTING}=host:port.") from None

    def _address(self, step: Step[Any]) -> str:
        """The setting's entry for this cluster or its first ZooKeeper host, else its entry for all, else that host."""
        host = self._zookeepers(step).split(",")[0].partition(":")[0].strip()
        by_name = {}
        for entry in filter(None, map(str.strip, context.setting(SETTING).split(";"))):
            name, _, address = entry.partition("=") if "=" in entry.partition("?")[0] else ("", "", entry)
            by_name[name] = address
        named = [by_name[name] for name in (self.name, host) if name and name in by_name]
        found = named[0] if named else by_name.get("", host)
        if not found:
            raise KettleError(f"The step names no ZooKeeper host. Set {SETTING}=host:port to HBase's Thrift server.")
        return found

    def _zookeepers(self, step: Step[Any]) -> str:
        hosts = named_cluster.value(self.name, "zooKeeperHost", step.context.definition) if self.name else ""
        if hosts or self.hosts or not self.site:
            return step.variables.expand(hosts) or self.hosts
        site = documents.parse(locate(self.site))
        return site.findtext("property[name='hbase.zookeeper.quorum']/value") or ""


def _server(address: str) -> "Server":
    from pykitchen.net.hbase import Server

    try:
        parts = urlsplit(f"//{address}")
        port = parts.port or 9090
    except ValueError:
        raise KettleError(f"[{address}] is not of the form host:port. See {SETTING}.") from None
    options = parse_qs(parts.query, keep_blank_values=True)
    transport = "framed" if "framed" in options else "buffered"
    return Server(parts.hostname or "", port, transport, "compact" if "compact" in options else "binary")


def mapping_of(connection: "Connection", table: str, name: str, own: TableMapping) -> TableMapping:
    """The one of this name that HBase holds; without a name, the step's own."""
    connection.require(table)
    if not name:
        if not own.key:
            raise KettleError("The step names no mapping, and holds none")
        return own
    namespace, colon, bare = table.rpartition(":")
    mappings = f"{namespace}{colon}pentaho_mappings"
    connection.require(mappings)
    cells = connection.row(mappings, f"{bare},{name}".encode())
    if not cells:
        raise KettleError(f"HBase holds no mapping [{name}] for the table [{table}]")
    return TableMapping.of_row(cells)
