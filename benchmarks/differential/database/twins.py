"""The settings under which Kettle crashes or does damage. Each stands for a row of docs/differences.md.

Such a fault explains a difference only with the help of a *twin*: the same scenario without that setting. Kettle and
pykitchen have to agree on the twin, and pykitchen has to give the twin's result with the setting too.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.differential.database.generator import generate

ROWS = ("ok", "table", "audit", "files")


class Fault(NamedTuple):
    name: str
    shows: Callable[..., object]
    """Given the scenario and Kettle's outcome."""
    settings: dict
    """Of the twin's step, by the paths of their tags."""
    unaffected: tuple[str, ...]
    """The parts of an outcome that those settings rightly leave as they are."""
    needs_error_hop: bool = False
    option: tuple[str, str] | None = None
    """For the twin's connection."""
    commits_each: bool = False
    """The twin commits every row, so it is not transactional."""


def _spoilt_transaction(scenario, kettle):
    is_keyed = scenario.step["type"] in ("InsertUpdate", "Update", "Delete", "CombinationLookup")
    in_transaction = scenario.step.get("commit") or scenario.transactional
    may_reject = not kettle.counts.endswith("E=0") or _general_plan(scenario, kettle)
    return is_keyed and in_transaction and scenario.table.is_postgresql and scenario.error_hop and may_reject


def _spoilt_by_script(scenario, kettle):
    is_script = scenario.step["type"] == "ExecSQL" and scenario.table.is_postgresql
    return is_script and scenario.transactional and scenario.error_hop and not kettle.counts.endswith("E=0")


def _waiting_updates(scenario, kettle):
    """A batch is only sent at its commit, so look-ups miss it, and its refusal is blamed on its last row."""
    return scenario.step["type"] == "Update" and scenario.step["use_batch"] and scenario.step["commit"] > 1


def _separate_batches(scenario, kettle):
    return scenario.step["type"] == "SynchronizeAfterMerge" and scenario.step["use_batch"]


def _extra_commits(scenario, kettle):
    """They come after one more statement of a kind than the commit size, and only show after a failure."""
    if scenario.step["type"] != "SynchronizeAfterMerge" or kettle.ok or scenario.transactional:
        return False
    written = sum(map(int, re.findall(r"[OU]=(\d+)", kettle.counts)))
    return written > scenario.step["commit"] > 1


def _cache_crash(scenario, kettle):
    crash = r"Error serializing row to byte array|java\.util\.Date cannot be cast to class java\.sql\.Timestamp"
    return scenario.step["type"] == "DimensionLookup" and re.search(crash, kettle.log)


def _shifted_values(scenario, kettle):
    """The preloaded rows hold the natural key where the step expects one column, the version."""
    step = scenario.step
    return step["type"] == "DimensionLookup" and step["preload_cache"] and len(step["fields"]["key"]) > 1


def _error_not_ignored(scenario, kettle):
    is_ignoring = scenario.step.get("ignore_errors") and not scenario.table.is_postgresql
    return is_ignoring and "KettleDatabaseBatchException" in kettle.log


def _spoilt_by_ignoring(scenario, kettle):
    """Table output only sets savepoints if it has an error hop."""
    is_ignoring = scenario.step.get("ignore_errors") and scenario.table.is_postgresql and not scenario.error_hop
    return is_ignoring and re.search("Couldn't insert row into table|KettleDatabaseBatchException", kettle.log)


def _general_plan(scenario, kettle):
    """A plan for given values finds one that does not fit before it runs. A prepared statement may get another plan."""
    columns = scenario.table.columns
    has_misfit = any(row[column.name] in column.kind.bad for row in scenario.rows for column in columns)
    return scenario.table.is_postgresql and has_misfit


def _widened_real(scenario, kettle):
    """From a statement's sixth run on, the driver reads a real in binary form: 0.1 becomes 0.10000000149."""
    has_real = any(column.kind.postgresql == "real" for column in scenario.table.columns)
    return scenario.table.is_postgresql and has_real


def _scale_in_key(scenario, kettle):
    """The loaded rows are found by a hash, in which 1.5 and 1.5000 differ."""
    step = scenario.step
    loads_all = step["type"] == "DBLookup" and step["cache"] and step["cache_load_all"]
    return loads_all and any(key.kind.field_type == "BigNumber" for key in scenario.table.keys)


def _scale_in_cached_key(scenario, kettle):
    """The cache misses 1.50 after 1.5, so one more row is read."""
    step = scenario.step
    caches = step["type"] == "DBLookup" and step["cache"] and not step["cache_load_all"]
    return caches and any(key.kind.field_type == "BigNumber" for key in scenario.table.keys)


def _autocommit_in_transaction(scenario, kettle):
    """It only shows after a failure. Table output takes a commit size of 0 as no limit."""
    step = scenario.step
    return scenario.transactional and step.get("commit") == 0 and step["type"] != "TableOutput" and not kettle.ok


FAULTS = [
    Fault(
        "Table output, ignoring errors on PostgreSQL",
        _spoilt_by_ignoring,
        {},
        ("ok", "table", "audit"),
        needs_error_hop=True,
    ),
    Fault("Table output, ignoring errors in batch mode", _error_not_ignored, {"use_batch": False}, ROWS),
    Fault("Dimension lookup, preloading with several keys", _shifted_values, {"fields/field": []}, ("ok", "counts")),
    Fault("A transactional transformation, commit size 0", _autocommit_in_transaction, {"commit": 1}, ROWS),
    Fault(
        "Keyed writers on PostgreSQL, a row for the error hop",
        _spoilt_transaction,
        {"commit": 0},
        ROWS,
        commits_each=True,
    ),
    Fault('Database lookup, "load all" with BigNumber keys', _scale_in_key, {"cache_load_all": False}, ROWS),
    Fault("Database lookup, a cache with BigNumber keys", _scale_in_cached_key, {"cache": False}, ROWS),
    Fault("Execute SQL on PostgreSQL, a row for the error hop", _spoilt_by_script, {}, ROWS, commits_each=True),
    Fault("Update in batch mode", _waiting_updates, {"use_batch": False}, ("ok", "table", "files")),
    Fault("Synchronize after merge in batch mode", _separate_batches, {"use_batch": False}, ROWS),
    Fault("Synchronize after merge, commits", _extra_commits, {"commit": 1}, ("ok",), commits_each=True),
    Fault(
        "Dimension lookup, a cached value of another type",
        _cache_crash,
        {"cache_size": -1, "preload_cache": False},
        ("ok",),
    ),
    Fault(
        "PostgreSQL, a value that does not fit its column",
        _general_plan,
        {},
        (*ROWS, "counts", "next_keys"),
        option=("EXTRA_OPTION_POSTGRESQL.prepareThreshold", "0"),
    ),
    Fault(
        "PostgreSQL, reading a real",
        _widened_real,
        {},
        (*ROWS, "counts", "next_keys"),
        option=("EXTRA_OPTION_POSTGRESQL.binaryTransferDisable", "FLOAT4"),
    ),
]


def faults_in(scenario, kettle):
    return [fault for fault in FAULTS if fault.shows(scenario, kettle)]


def twin_of(scenario, faults):
    twin = generate(scenario.seed)
    for fault in faults:
        for path, value in fault.settings.items():
            parent, _, tag = path.rpartition("/")
            (twin.step[parent] if parent else twin.step)[tag] = value
    twin.attributes.update(fault.option for fault in faults if fault.option)
    if any(fault.needs_error_hop for fault in faults):
        twin = twin.with_error_hop()
    commits_each = any(fault.commits_each for fault in faults)
    return twin._replace(transactional=twin.transactional and not commits_each)
