"""The tags of the files themselves, and those that every step or entry has. Only `check` and the reference read this.

A run takes most of them straight from the file: see `model.definitions` and the log tables.
"""

from pykitchen.core.errors import KettleError
from pykitchen.engine import partitioning
from pykitchen.engine.component import settings_class
from pykitchen.engine.error_hop import ErrorHandling
from pykitchen.engine.plan import plan_of
from pykitchen.model.connection import Connection
from pykitchen.model.definitions import Definition, Job, Part
from pykitchen.model.tags import Tags, tag
from pykitchen.model.undeclared import undeclared


def _below(parent: str, *paths: str) -> tuple[str, ...]:
    return tuple(f"{parent}/{path}" for path in paths)


_OF_ANY_HEADER = (
    "name",
    "directory",
    "shared_objects_file",
    *_below("parameters/parameter", "name", "default_value", "description"),
)
_LOG_TABLES = (
    *_below("*-log-table", "connection", "schema", "table", "interval", "timeout_days", "size_limit_lines"),
    *_below("*-log-table/field", "id", "name", "enabled", "subject"),
)
_DESCRIPTIONS = ("description", "extended_description", "created_user", "created_date")


class TransformationLog(Tags):
    read_directly = (
        *_LOG_TABLES,
        # The rest is the form of Kettle 3.
        *("connection", "schema", "table", "interval", "size_limit_lines", "step_performance_table"),
        *("use_batchid", "use_logfield", "read", "write", "input", "output", "update", "rejected"),
    )


class TransformationHeader(Tags):
    log: TransformationLog = tag("log", "The log tables.")
    read_directly = (
        *_OF_ANY_HEADER,
        *("size_rowset", "unique_connections", "modified_user", "modified_date"),
        *("capture_step_performance", "step_performance_capturing_delay", "step_performance_capturing_size_limit"),
        *_below("maxdate", "connection", "table", "field", "offset", "maxdiff"),
        *_below("dependencies/dependency", "connection", "table", "field"),
        *_below("partitionschemas/partitionschema", "name", "partition/id", "dynamic", "partitions_per_slave"),
    )
    no_effect = (
        *("trans_type", "sleep_time_empty", "sleep_time_full", "using_thread_priorities"),
        *("feedback_shown", "feedback_size"),
        *("slaveservers", "clusterschemas", "key_for_session_key", "is_key_private", "filename"),
    )
    editor_only = (*_DESCRIPTIONS, "trans_version", "trans_status")


class AnyFile(Tags):
    connections: tuple[Connection, ...] = tag("connection", "The database connections.")
    read_directly = ("attributes",)  # for the copies of named clusters
    editor_only = ("notepads",)


class TransformationFile(Tags):
    """A transformation's file."""

    header: TransformationHeader = tag("info", "Its own settings.")
    common: AnyFile = tag(".", "What a job's file has too.")
    error_handlings: tuple[ErrorHandling, ...] = tag("step_error_handling/error", "Where rejected rows go.")
    read_directly = (
        *_below("order/hop", "from", "to", "enabled"),
        *_below("step_error_handling/error", "source_step", "is_enabled"),
    )
    no_effect = ("slave_transformation",)


class JobFile(Tags):
    """A job's file."""

    common: AnyFile = tag(".", "What a transformation's file has too.")
    read_directly = (
        *_OF_ANY_HEADER,
        "pass_batchid",
        *_below("hops/hop", "from", "from_nr", "to", "to_nr", "enabled", "evaluation", "unconditional"),
        *_LOG_TABLES,
        *("logconnection", "logtable", "use_batchid", "use_logfield"),
    )
    no_effect = ("slaveservers", "filename")
    editor_only = (*_DESCRIPTIONS, "modified_user", "modified_date", "job_version", "job_status")
    outdated = ("checkpoint-log-table",)  # the Enterprise Edition's


class AnyStep(Tags):
    """Every step."""

    partitions: partitioning.Settings = tag(".", "How its rows are divided among its copies.")
    read_directly = ("name", "type", "distribute", "copies", "cluster_schema", "GUI/draw")
    refused = {"remotesteps": "Hops to other servers"}  # by `preflight`
    no_effect = ("custom_distribution", "target_step_partitioning", "attributes")
    editor_only = ("description", "GUI/xloc", "GUI/yloc")
    outdated = ("loadbalance",)


class AnyEntry(Tags):
    """Every job entry."""

    read_directly = ("name", "type", "nr", "parallel")
    no_effect = ("attributes", "attributes_kjc")
    editor_only = ("description", "draw", "xloc", "yloc")


def unknown_in_file(definition: Definition) -> list[str]:
    """The undeclared tags outside its steps or entries."""
    own = tuple(child for child in definition.root.children if child.tag not in ("step", "entries"))
    return undeclared(
        definition.root._replace(children=own), JobFile if isinstance(definition, Job) else TransformationFile
    )


def unknown_in_part(definition: Definition, part: Part) -> list[str]:
    """The undeclared tags of a step or entry; none if its type is refused as a whole."""
    try:
        settings = settings_class(plan_of(definition)[part].component)
    except KettleError:
        return []
    return undeclared(part.node, settings, AnyEntry if isinstance(definition, Job) else AnyStep)
