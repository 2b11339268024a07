"""The names that steps and job entries are written with. See docs/writing-a-step.md."""

from pykitchen.core import threads
from pykitchen.core.errors import BadRows, Failure, KettleError, MissingExtra, Unsupported
from pykitchen.engine.component import NoSettings
from pykitchen.engine.effects import (
    ANYTHING,
    NOTHING,
    ROW_BY_ROW,
    UNKNOWN,
    Effects,
    Keeps,
    SqlText,
    TableName,
    always,
    named,
)
from pykitchen.engine.entry import Entry
from pykitchen.engine.file_writer import FileWriter
from pykitchen.engine.result import FileKind, Result
from pykitchen.engine.step import Operator, Output, Rejected, Routed, Step
from pykitchen.model.tags import ConnectionName, Info, Password, SecretField, Tags, Target, tag
from pykitchen.storage import File, locate
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Fields, Trim, Type

__all__ = [
    "ANYTHING", "NOTHING", "ROW_BY_ROW", "UNKNOWN", "BadRows", "Batch", "Column", "ConnectionName", "Effects", "Entry",
    "Failure", "Field", "Fields", "File", "FileKind", "FileWriter", "Info", "Keeps", "KettleError", "MissingExtra",
    "NoSettings", "Operator", "Output", "Password", "Rejected", "Result", "Routed", "SecretField", "SqlText", "Step",
    "TableName", "Tags", "Target", "Trim", "Type", "Unsupported", "always", "locate", "named", "tag", "threads",
]  # fmt: skip
