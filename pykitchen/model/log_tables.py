"""Which log tables a file has, and what their columns are called."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum

from pykitchen.core.variables import Variables
from pykitchen.model.definitions import Definition, Job
from pykitchen.model.xml import ABSENT, Node, branch

_LINES = "LINES_READ LINES_WRITTEN LINES_UPDATED LINES_INPUT LINES_OUTPUT LINES_REJECTED ERRORS"
_RUN = f"STATUS {_LINES} STARTDATE ENDDATE LOGDATE DEPDATE REPLAYDATE LOG_FIELD -EXECUTING_SERVER -EXECUTING_USER"
_PART = "ID_BATCH CHANNEL_ID LOG_DATE"


class Kind(Enum):
    """Its tag, and its fields in Kettle's order; those with a `-` are off by default.

    The name is that in `KETTLE_..._LOG_DB`.
    """

    TRANS = "trans-log-table", f"ID_BATCH CHANNEL_ID TRANSNAME {_RUN} -CLIENT"
    JOB = "job-log-table", f"ID_JOB CHANNEL_ID JOBNAME {_RUN} -START_JOB_ENTRY -CLIENT"
    STEP = "step-log-table", f"{_PART} TRANSNAME STEPNAME STEP_COPY {_LINES} -LOG_FIELD"
    JOBENTRY = (
        "jobentry-log-table",
        f"{_PART} JOBNAME JOBENTRYNAME {_LINES} RESULT NR_RESULT_ROWS NR_RESULT_FILES -LOG_FIELD -COPY_NR",
    )
    CHANNEL = (
        "channel-log-table",
        f"{_PART} LOGGING_OBJECT_TYPE OBJECT_NAME OBJECT_COPY REPOSITORY_DIRECTORY FILENAME OBJECT_ID"
        " OBJECT_REVISION PARENT_CHANNEL_ID ROOT_CHANNEL_ID",
    )
    TRANS_PERFORMANCE = (
        "perf-log-table",
        f"ID_BATCH SEQ_NR LOGDATE TRANSNAME STEPNAME STEP_COPY {_LINES} INPUT_BUFFER_ROWS OUTPUT_BUFFER_ROWS",
    )
    METRICS = (
        "metrics-log-table",
        f"{_PART} METRICS_DATE METRICS_CODE METRICS_DESCRIPTION METRICS_SUBJECT METRICS_TYPE METRICS_VALUE",
    )

    def __init__(self, tag: str, fields: str) -> None:
        self.tag = tag
        self.on_by_default = {field.lstrip("-"): field[0] != "-" for field in fields.split()}


@dataclass(frozen=True)
class LogTable:
    kind: Kind
    connection: str
    schema: str
    name: str
    columns: dict[str, str]
    """By field id, whether it is enabled or not."""
    enabled: list[str]
    interval: float
    timeout_days: float
    most_lines: int

    @property
    def place(self) -> tuple[str, str, str]:
        return self.connection, self.schema, self.name

    def field(self, *ids: str) -> str | None:
        """The first of these that is enabled."""
        return next((each for each in ids if each in self.enabled), None)


def number(text: str, default: float = 0) -> float:
    """As in Kettle, what is no number counts as not given."""
    with suppress(ValueError):
        if abs(found := float(text)) < 1e15:
            return found
    return default


def is_defined(connection: str, definition: Definition) -> bool:
    nodes = (*definition.shared_connections, *definition.root.all("connection"))
    return bool(connection) and any(node.get("name").lower() == connection.lower() for node in nodes)


def log_tables(definition: Definition, variables: Variables) -> dict[Kind, LogTable]:
    """Those that are on: they have a name, and a connection that the file knows."""
    if isinstance(definition, Job):
        kinds = [Kind.JOB, Kind.JOBENTRY, Kind.CHANNEL]
    else:
        kinds = [Kind.TRANS, Kind.STEP, Kind.CHANNEL, Kind.TRANS_PERFORMANCE, Kind.METRICS]
    found = (_load(kind, definition, variables) for kind in kinds)
    return {table.kind: table for table in found if table}


def connections(definition: Definition, variables: Variables) -> Iterator[str]:
    """All that the log tables and the date range will log in to."""
    tables = log_tables(definition, variables)
    yield from (table.connection for table in tables.values())
    if Kind.TRANS in tables:
        yield from (node.get("connection") for node in (*latest_date(definition), *dependencies(definition)))


def latest_date(definition: Definition) -> list[Node]:
    """The column whose latest date ends the date range, if there is one."""
    return [node for node in _date_columns(definition, "maxdate") if node.get("table")]


def dependencies(definition: Definition) -> list[Node]:
    return _date_columns(definition, "dependencies/dependency")


def _date_columns(definition: Definition, path: str) -> list[Node]:
    nodes = definition.header.all(path)
    return [node for node in nodes if node.get("field") and is_defined(node.get("connection"), definition)]


def _load(kind: Kind, definition: Definition, variables: Variables) -> LogTable | None:
    node = _node(kind, definition)

    def setting(tag: str, default: str) -> str:
        return variables.expand(node.get(tag) or variables.get(default, ""))

    prefix = f"KETTLE_{kind.name}_LOG"
    connection = variables.expand(node.get("connection")) or variables.expand(variables.get(f"{prefix}_DB", ""))
    name = setting("table", f"{prefix}_TABLE")
    if not name or not is_defined(connection, definition):
        return None
    columns, enabled = _fields(kind, node)
    return LogTable(
        kind,
        connection,
        setting("schema", f"{prefix}_SCHEMA"),
        name,
        columns,
        enabled,
        interval=int(number(variables.expand(node.get("interval")))),
        timeout_days=number(variables.expand(node.get("timeout_days"))),
        most_lines=int(number(setting("size_limit_lines", "KETTLE_LOG_SIZE_LIMIT"))),
    )


def _fields(kind: Kind, node: Node) -> tuple[dict[str, str], list[str]]:
    """The column of each field, and the fields that are enabled."""
    on = dict(kind.on_by_default)
    columns = {field: field for field in on}
    if kind == Kind.JOBENTRY:
        columns |= {"JOBNAME": "TRANSNAME", "JOBENTRYNAME": "STEPNAME"}
    for place, given in enumerate(node.all("field")):
        field = given.get("id")
        if field not in on:  # older files go by position
            if place >= len(on):
                continue
            field = list(on)[place]
        columns[field] = given.get("name") or columns[field]
        on[field] = given.flag("enabled")
    return columns, [field for field in on if on[field]]


def _node(kind: Kind, definition: Definition) -> Node:
    """The table's settings. Those of Kettle 3 are given in today's form."""
    is_job = isinstance(definition, Job)
    log = definition.header if is_job else definition.header.first("log")
    if log is ABSENT or log.all(kind.tag):
        return log.first(kind.tag)
    if kind == Kind.TRANS_PERFORMANCE and not log.all(Kind.TRANS.tag):
        return branch("", connection=log.get("connection"), table=log.get("step_performance_table"))
    if kind not in (Kind.TRANS, Kind.JOB):
        return ABSENT
    switches = {
        "ID_JOB" if is_job else "ID_BATCH": log.get("use_batchid"),
        "LOG_FIELD": log.get("use_logfield"),
        "CHANNEL_ID": "N",
        "LINES_REJECTED": "N",
    }
    own = branch("", connection=log.get("logconnection"), table=log.get("logtable")) if is_job else log
    fields = [branch("field", id=field, enabled=on) for field, on in switches.items()]
    return Node("", children=(*own.children, *fields))
