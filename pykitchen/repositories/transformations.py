"""Transformations, from their rows."""

from collections.abc import Mapping

from pykitchen.engine import registry
from pykitchen.model.log_tables import Kind
from pykitchen.model.xml import Node, branch, element
from pykitchen.repositories import headers, shared_objects
from pykitchen.repositories.attributes import Attributes, Links, settings
from pykitchen.repositories.conditions import conditions
from pykitchen.repositories.layouts import CONDITION
from pykitchen.repositories.tables import Row, Tables, by_id, grouped

_OWNER = "ID_TRANSFORMATION"
_LOG_TABLES = (Kind.TRANS, Kind.TRANS_PERFORMANCE, Kind.CHANNEL, Kind.STEP, Kind.METRICS)
_ERRORS = "step_error_handling_"
_ERROR_TAGS = (
    *("source_step", "target_step", "is_enabled", "max_errors", "max_pct_errors", "min_pct_rows"),
    *("nr_valuename", "descriptions_valuename", "fields_valuename", "codes_valuename"),
)
COMMON_CODES = (_ERRORS, "partitioning_", "cluster_schema", "row_distribution_code")
"""How the codes that any step may have begin."""


class Transformations:
    """Reads the rows of some transformations, in as many queries as for one."""

    table = "R_TRANSFORMATION"

    def __init__(self, tables: Tables, ids: list[int], connections: Mapping[int, Node]) -> None:
        wanted = tables.among(_OWNER, ids)
        self._attributes = grouped(tables.rows("R_TRANS_ATTRIBUTE", wanted), _OWNER)
        self._types = by_id(tables.rows("R_STEP_TYPE", columns=("ID_STEP_TYPE", "CODE")), "R_STEP_TYPE")
        steps = tables.rows("R_STEP", wanted)
        self._steps = grouped(steps, _OWNER)
        self._hops = grouped(tables.rows("R_TRANS_HOP", wanted), _OWNER)
        self._dependencies = grouped(tables.rows("R_DEPENDENCY", wanted), _OWNER)
        self._notes = headers.notes(tables, "R_TRANS_NOTE", _OWNER, ids)
        rows = _step_attributes(tables, steps, wanted)
        self._step_attributes = grouped(rows, "ID_STEP")
        tops = [row.number("VALUE_NUM") for row in rows if row.text("CODE") == CONDITION]
        self._links = Links(connections, conditions(tables, [top for top in tops if top > 0]))
        in_use = {row.text("CODE").lower() for row in rows if row.text("VALUE_STR")}
        self._partition_schemas = shared_objects.partition_schemas(tables) if "partitioning_schema" in in_use else []
        self._clusters = shared_objects.cluster_schemas(tables) if "cluster_schema" in in_use else []
        self._servers = shared_objects.slave_servers(tables) if self._clusters else []

    def root(self, row: Row, folder: str) -> Node:
        number = row.number(_OWNER)
        attributes = Attributes(self._attributes.get(number, []))
        rows = sorted(self._steps.get(number, []), key=lambda step: step.text("NAME").lower())
        names = {step.number("ID_STEP"): step.text("NAME") for step in rows}
        hops = _hops(self._hops.get(number, []), names)
        linked = {hop.get(end) for hop in hops for end in ("from", "to")}
        stored = [Attributes(self._step_attributes.get(step, [])) for step in names]
        steps = [self._step(step, own, step.text("NAME") in linked) for step, own in zip(rows, stored, strict=True)]
        return element(
            "transformation",
            [
                self._header(row, folder, attributes, steps),
                element("notepads", self._notes.get(number, [])),
                element("order", hops),
                *steps,
                element("step_error_handling", [_errors(own) for own in stored if own.text(f"{_ERRORS}source_step")]),
                attributes.groups(),
            ],
        )

    def _header(self, row: Row, folder: str, attributes: Attributes, steps: list[Node]) -> Node:
        clusters = _named_by(steps, "cluster_schema", self._clusters)
        dependencies = [
            self._date_column("dependency", each, "") for each in self._dependencies.get(row.number(_OWNER), [])
        ]
        limits = branch("", offset=row.text("OFFSET_MAXDATE"), maxdiff=row.text("DIFF_MAXDATE"))
        return element(
            "info",
            [
                headers.parameters(attributes),
                element("log", [headers.log_table(kind, attributes) for kind in _LOG_TABLES]),
                element("maxdate", [*self._date_column("", row, "_MAXDATE").children, *limits.children]),
                element("dependencies", dependencies),
                element("partitionschemas", _named_by(steps, "partitioning/schema_name", self._partition_schemas)),
                element("slaveservers", self._servers if clusters else []),
                element("clusterschemas", clusters),
            ],
            **headers.descriptions(row),
            directory=folder,
            trans_version=row.text("TRANS_VERSION"),
            trans_status=row.text("TRANS_STATUS"),
            trans_type=attributes.text("TRANSFORMATION_TYPE"),
            size_rowset=row.text("SIZE_ROWSET"),
            sleep_time_empty=attributes.number("SLEEP_TIME_EMPTY"),
            sleep_time_full=attributes.number("SLEEP_TIME_FULL"),
            unique_connections=attributes.text("UNIQUE_CONNECTIONS"),
            feedback_shown=attributes.text("FEEDBACK_SHOWN"),
            feedback_size=attributes.number("FEEDBACK_SIZE"),
            using_thread_priorities=attributes.text("USING_THREAD_PRIORITIES"),
            capture_step_performance=attributes.text("CAPTURE_STEP_PERFORMANCE"),
            step_performance_capturing_delay=attributes.number("STEP_PERFORMANCE_CAPTURING_DELAY"),
            step_performance_capturing_size_limit=attributes.text("STEP_PERFORMANCE_CAPTURING_SIZE_LIMIT"),
        )

    def _date_column(self, tag: str, row: Row, ending: str) -> Node:
        return branch(
            tag,
            connection=self._links.connection_name(row.number(f"ID_DATABASE{ending}")),
            table=row.text(f"TABLE_NAME{ending}"),
            field=row.text(f"FIELD_NAME{ending}"),
        )

    def _step(self, row: Row, attributes: Attributes, has_hop: bool) -> Node:
        type_id = self._types.get(row.number("ID_STEP_TYPE"), Row()).text("CODE")
        partitioning = branch(
            "partitioning",
            method=attributes.text("PARTITIONING_METHOD"),
            schema_name=attributes.text("PARTITIONING_SCHEMA"),
            field_name=attributes.text("PARTITIONING_FIELDNAME"),
        )
        drawn = "Y" if has_hop else row.flag("GUI_DRAW")
        return element(
            "step",
            [
                partitioning,
                *settings(registry.STEPS, type_id, attributes, self._links, COMMON_CODES),
                branch("gui", xloc=row.text("GUI_LOCATION_X"), yloc=row.text("GUI_LOCATION_Y"), draw=drawn),
            ],
            name=row.text("NAME"),
            type=type_id,
            description=row.text("DESCRIPTION"),
            distribute=row.flag("DISTRIBUTE", True),
            custom_distribution=attributes.text("row_distribution_code"),
            copies=row.text("COPIES_STRING") or row.text("COPIES"),
            cluster_schema=attributes.text("cluster_schema"),
        )


def _step_attributes(tables: Tables, steps: list[Row], wanted: str) -> list[Row]:
    """The table's index starts with the step, not with the transformation."""
    if not steps:
        return []
    within = f"{tables.column('ID_STEP')} BETWEEN {steps[0].number('ID_STEP')} AND {steps[-1].number('ID_STEP')}"
    return tables.rows("R_STEP_ATTRIBUTE", f"{within} AND {wanted}")


def _hops(rows: list[Row], names: dict[int, str]) -> list[Node]:
    found = []
    for row in rows:
        ends = {"from": names.get(row.number("ID_STEP_FROM"), ""), "to": names.get(row.number("ID_STEP_TO"), "")}
        if all(ends.values()):
            found.append(branch("hop", **ends, enabled=row.flag("ENABLED")))
    return found


def _errors(attributes: Attributes) -> Node:
    return branch("error", **{tag: attributes.text(_ERRORS + tag) for tag in _ERROR_TAGS})


def _named_by(steps: list[Node], path: str, shared: list[Node]) -> list[Node]:
    names = {step.get(path).lower() for step in steps}
    return [each for each in shared if each.get("name").lower() in names]
