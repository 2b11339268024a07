"""Jobs, from their rows."""

from collections.abc import Mapping

from pykitchen.engine import registry
from pykitchen.model.log_tables import Kind
from pykitchen.model.xml import Node, branch, element
from pykitchen.repositories import headers, shared_objects
from pykitchen.repositories.attributes import Attributes, Links, settings
from pykitchen.repositories.tables import Row, Tables, by_id, grouped


class Jobs:
    """Reads the rows of some jobs, in as many queries as for one."""

    table = "R_JOB"

    def __init__(self, tables: Tables, ids: list[int], connections: Mapping[int, Node]) -> None:
        wanted = tables.among("ID_JOB", ids)
        self._links = Links(connections, {})
        self._attributes = grouped(tables.rows("R_JOB_ATTRIBUTE", wanted), "ID_JOB")
        self._types = by_id(tables.rows("R_JOBENTRY_TYPE", columns=("ID_JOBENTRY_TYPE", "CODE")), "R_JOBENTRY_TYPE")
        self._entries = by_id(tables.rows("R_JOBENTRY", wanted), "R_JOBENTRY")
        self._drawings = grouped(tables.rows("R_JOBENTRY_COPY", wanted), "ID_JOB")
        self._hops = grouped(tables.rows("R_JOB_HOP", wanted), "ID_JOB")
        entry_attributes = tables.rows("R_JOBENTRY_ATTRIBUTE", wanted)
        self._entry_attributes = grouped(entry_attributes, "ID_JOBENTRY")
        self._notes = headers.notes(tables, "R_JOB_NOTE", "ID_JOB", ids)
        remote = {row.number("ID_JOB") for row in entry_attributes if _names_a_server(row)}
        servers = shared_objects.slave_servers(tables) if remote else []
        self._servers = dict.fromkeys(remote, servers)

    def root(self, row: Row, folder: str) -> Node:
        number = row.number("ID_JOB")
        attributes = Attributes(self._attributes.get(number, []))
        entries = self._drawn(number)
        return element(
            "job",
            [
                headers.parameters(attributes),
                element("slaveservers", self._servers.get(number, [])),
                *(headers.log_table(kind, attributes) for kind in (Kind.JOB, Kind.JOBENTRY, Kind.CHANNEL)),
                element("entries", entries.values()),
                element("hops", _hops(self._hops.get(number, []), entries)),
                element("notepads", self._notes.get(number, [])),
                attributes.groups(),
            ],
            **headers.descriptions(row),
            directory=folder,
            job_version=row.text("JOB_VERSION"),
            job_status=row.text("JOB_STATUS"),
            pass_batchid=row.flag("PASS_BATCH_ID"),
            shared_objects_file=row.text("SHARED_FILE"),
        )

    def _drawn(self, job: int) -> dict[int, Node]:
        """An entry for each drawing, by its id. Kettle numbers the drawings of an entry anew."""
        found = {}
        for number, drawings in grouped(self._drawings.get(job, []), "ID_JOBENTRY").items():
            entry = self._entries.get(number, Row())
            type_id = self._types.get(drawings[0].number("ID_JOBENTRY_TYPE"), Row()).text("CODE")
            tags = settings(registry.ENTRIES, type_id, Attributes(self._entry_attributes.get(number, [])), self._links)
            for place, drawing in enumerate(drawings):
                found[drawing.number("ID_JOBENTRY_COPY")] = element(
                    "entry",
                    tags,
                    name=entry.text("NAME"),
                    description=entry.text("DESCRIPTION"),
                    type=type_id,
                    parallel=drawing.flag("PARALLEL"),
                    draw=drawing.flag("GUI_DRAW"),
                    nr=str(place),
                    xloc=drawing.text("GUI_LOCATION_X"),
                    yloc=drawing.text("GUI_LOCATION_Y"),
                )
        return dict(sorted(found.items()))


def _names_a_server(attribute: Row) -> bool:
    return attribute.text("CODE") in ("slave_server_name", "run_configuration") and bool(attribute.text("VALUE_STR"))


def _hops(rows: list[Row], entries: dict[int, Node]) -> list[Node]:
    found = []
    for row in rows:
        source = entries.get(row.number("ID_JOBENTRY_COPY_FROM"))
        target = entries.get(row.number("ID_JOBENTRY_COPY_TO"))
        if source and target:
            ends = {"from": source.get("name"), "to": target.get("name")}
            hop = branch(
                "hop",
                **ends,
                from_nr=source.get("nr"),
                to_nr=target.get("nr"),
                enabled=row.flag("ENABLED", True),
                evaluation=row.flag("EVALUATION", True),
                unconditional=row.flag("UNCONDITIONAL"),
            )
            found.append(hop)
    return found
