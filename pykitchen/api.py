"""The names that steps and job entries are written with. See docs/writing-a-step.md."""

from pykitchen.core import threads
from pykitchen.core.errors import BadRows, Failure, KettleError, MissingExtra, NotInstalled, Unsupported
from pykitchen.engine import differences, export
from pykitchen.engine.ahead import Ahead, read_ahead
from pykitchen.engine.callees import (
    Callee,
    Caller,
    InjectedTemplate,
    JobOfEntry,
    JobOfExecutor,
    Listed,
    Mapped,
    TransformationOfEntry,
    TransformationOfExecutor,
)
from pykitchen.engine.calling import Embedded, run_for_entry, run_for_step, send_away
from pykitchen.engine.component import NoSettings, S, settings_class
from pykitchen.engine.context import Context, StepContext
from pykitchen.engine.copy import Copy
from pykitchen.engine.effects import (
    ANYTHING,
    EMPTIES_TABLE,
    NOTHING,
    ROW_BY_ROW,
    UNKNOWN,
    Assigned,
    Effects,
    Handing,
    Keeps,
    SqlText,
    TableName,
    always,
    at_run_time,
    named,
)
from pykitchen.engine.entry import Entry
from pykitchen.engine.execution import Arguments
from pykitchen.engine.file_writer import FileWriter
from pykitchen.engine.namespaces import Namespace, Scope
from pykitchen.engine.outputs import Output, Rejected, Routed
from pykitchen.engine.plan import as_written
from pykitchen.engine.result import Counts, FileKind, Result, ResultFile
from pykitchen.engine.step import KeepsWrites, Operator, Step, step_class
from pykitchen.engine.trail import Mark, Trail
from pykitchen.engine.uses import Uses
from pykitchen.model.tags import ConnectionName, Info, Password, SecretField, Tags, Target, tag
from pykitchen.storage import File, locate
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Fields, Trim, Type

__all__ = [
    "ANYTHING", "EMPTIES_TABLE", "NOTHING", "ROW_BY_ROW", "UNKNOWN", "Ahead", "Arguments", "Assigned", "BadRows",
    "Batch", "Callee", "Caller", "Column", "ConnectionName", "Context", "Copy", "Counts", "Effects", "Embedded",
    "Entry", "Failure", "Field", "Fields", "File", "FileKind", "FileWriter", "Handing", "Info", "InjectedTemplate",
    "JobOfEntry", "JobOfExecutor", "Keeps", "KeepsWrites", "KettleError", "Listed", "Mapped", "Mark", "MissingExtra",
    "Namespace", "NoSettings", "NotInstalled", "Operator", "Output", "Password", "Rejected", "Result", "ResultFile",
    "Routed", "S", "Scope", "SecretField", "SqlText", "Step", "StepContext", "TableName", "Tags", "Target", "Trail",
    "TransformationOfEntry", "TransformationOfExecutor", "Trim", "Type", "Unsupported", "Uses", "always",
    "as_written", "at_run_time", "differences", "export", "locate", "named", "read_ahead", "run_for_entry",
    "run_for_step", "send_away", "settings_class", "step_class", "tag", "threads",
]  # fmt: skip
