"""Connections, slave servers and partition schemas, which all jobs and transformations of a repository share."""

from pykitchen.model.xml import Node, branch, element
from pykitchen.repositories.tables import Row, Tables, by_id, grouped


def connections(tables: Tables) -> dict[int, Node]:
    """By their ids."""
    kinds = by_id(tables.rows("R_DATABASE_TYPE", columns=("ID_DATABASE_TYPE", "CODE")), "R_DATABASE_TYPE")
    accesses = by_id(tables.rows("R_DATABASE_CONTYPE"), "R_DATABASE_CONTYPE")
    attributes = grouped(tables.rows("R_DATABASE_ATTRIBUTE"), "ID_DATABASE")
    found = {}
    for number, row in by_id(tables.rows("R_DATABASE"), "R_DATABASE").items():
        kind = kinds.get(row.number("ID_DATABASE_TYPE"), Row())
        access = accesses.get(row.number("ID_DATABASE_CONTYPE"), Row())
        options = {each.text("CODE"): each.text("VALUE_STR") for each in attributes.get(number, [])}
        found[number] = _connection(row, kind.text("CODE"), access.text("CODE"), options)
    return found


def _connection(row: Row, kind: str, access: str, options: dict[str, str]) -> Node:
    return element(
        "connection",
        [element("attributes", [branch("attribute", code=code, attribute=text) for code, text in options.items()])],
        name=row.text("NAME"),
        server=row.text("HOST_NAME"),
        type=kind,
        access=access,
        database=row.text("DATABASE_NAME"),
        port=options.get("PORT_NUMBER", row.text("PORT")),  # the column cannot hold a variable
        username=row.text("USERNAME"),
        password=row.text("PASSWORD"),
        servername=row.text("SERVERNAME"),
        data_tablespace=row.text("DATA_TBS"),
        index_tablespace=row.text("INDEX_TBS"),
    )


def slave_servers(tables: Tables) -> list[Node]:
    return [
        branch(
            "slaveserver",
            name=row.text("NAME"),
            hostname=row.text("HOST_NAME"),
            port=row.text("PORT"),
            webappname=row.text("WEB_APP_NAME"),
            username=row.text("USERNAME"),
            password=row.text("PASSWORD"),
            proxy_hostname=row.text("PROXY_HOST_NAME"),
            proxy_port=row.text("PROXY_PORT"),
            non_proxy_hosts=row.text("NON_PROXY_HOSTS"),
            master=row.flag("MASTER"),
        )
        for row in tables.rows("R_SLAVE")
    ]


def partition_schemas(tables: Tables) -> list[Node]:
    partitions = grouped(tables.rows("R_PARTITION"), "ID_PARTITION_SCHEMA")
    return [
        element(
            "partitionschema",
            [branch("partition", id=each.text("PARTITION_ID")) for each in partitions.get(number, [])],
            name=row.text("NAME"),
            dynamic=row.flag("DYNAMIC_DEFINITION"),
            partitions_per_slave=row.text("PARTITIONS_PER_SLAVE"),
        )
        for number, row in by_id(tables.rows("R_PARTITION_SCHEMA"), "R_PARTITION_SCHEMA").items()
    ]


def cluster_schemas(tables: Tables) -> list[Node]:
    slaves = by_id(tables.rows("R_SLAVE"), "R_SLAVE")
    members = grouped(tables.rows("R_CLUSTER_SLAVE"), "ID_CLUSTER")
    found = []
    for number, row in by_id(tables.rows("R_CLUSTER"), "R_CLUSTER").items():
        names = [slaves.get(member.number("ID_SLAVE"), Row()).text("NAME") for member in members.get(number, [])]
        schema = element(
            "clusterschema",
            [element("slaveservers", [Node("name", name) for name in names])],
            name=row.text("NAME"),
            base_port=row.text("BASE_PORT"),
            sockets_buffer_size=row.text("SOCKETS_BUFFER_SIZE"),
            sockets_flush_interval=row.text("SOCKETS_FLUSH_INTERVAL"),
            sockets_compressed=row.flag("SOCKETS_COMPRESSED"),
            dynamic=row.flag("DYNAMIC_CLUSTER"),
        )
        found.append(schema)
    return found
