"""Get system info: adds dates, arguments and facts about the run and the machine.

>>> show(step("SystemInfo", fields=fields("name:transformation name, copy:copy of step")), path="load.ktr")
name | copy
load | 0
"""

import os
import re
import socket
import time
from collections.abc import Callable
from itertools import islice, takewhile
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal

from pykitchen.api import NOTHING, Batch, Column, Field, Operator, Result, Tags, Type, Unsupported, always, tag
from pykitchen.core import machine, system
from pykitchen.core.version import VERSION
from pykitchen.values.date_mask import date_mask
from pykitchen.values.periods import PERIOD, period_edge

Fact = tuple[Type, Callable[["GetSystemInfo"], Any]]


def _memory(pages: str) -> Fact:
    """Null on systems without `sysconf`."""

    def read(_: object) -> int | None:
        return os.sysconf(pages) * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else None

    return Type.INTEGER, read


def _kernel_size(file: str, name: str) -> Fact:
    """Null on systems without `/proc`."""

    def read(_: object) -> int | None:
        if not os.path.exists(file):
            return None
        found = re.search(rf"^{name}:\s*(\d+) kB", Path(file).read_text(), re.MULTILINE)
        return int(found[1]) * 1024 if found else None

    return Type.INTEGER, read


def _previous(name: str, kind: Type = Type.INTEGER) -> Fact:
    """A transformation that nothing calls has no previous result, which counts as false."""

    def read(step: "GetSystemInfo") -> Any:
        previous = step.context.previous if step.context.caller else Result(ok=False)
        return attrgetter(name)(previous)

    return kind, read


def _argument(number: int) -> Fact:
    return Type.STRING, lambda step: next(iter(step.context.arguments[number - 1 :]), None)


def _address(step: "GetSystemInfo") -> str:
    from pykitchen.net import hosts

    try:
        return hosts.address_of(socket.gethostname(), step.stop)
    except OSError:  # a container's name is often known to no resolver
        return "127.0.0.1"


def _modified(step: "GetSystemInfo") -> int | None:
    text = step.context.definition.header.get("modified_date")
    return date_mask("yyyy/MM/dd HH:mm:ss.SSS").parse(text) // 1_000_000 if text else None


def _job_range(edge: Literal["start", "end"]) -> Fact:
    """That of the outermost job. As in Kettle, it does not reach past an executor or a mapping."""

    def read(step: "GetSystemInfo") -> Any:
        callers = islice(step.context.lineage(), 1, None)
        jobs = list(takewhile(lambda run: run.definition.kind == "job", callers))
        return jobs[-1].increment.edge(edge) if jobs else None

    return Type.DATE, read


_FACTS: dict[str, Fact] = {
    "system date (variable)": (Type.DATE, lambda _: time.time_ns() // 1_000_000),
    "system date (fixed)": (Type.DATE, lambda step: step.context.started),
    "start date range": (Type.DATE, lambda step: step.context.increment.edge("start")),
    "end date range": (Type.DATE, lambda step: step.context.increment.edge("end")),
    "job start date range": _job_range("start"),
    "job end date range": _job_range("end"),
    "batch id": (Type.INTEGER, lambda step: step.context.increment.batch_id),
    "job batch id": (Type.INTEGER, lambda step: step.context.passed_batch_id or 0),
    "copy of step": (Type.INTEGER, lambda step: step.copy.number),
    "transformation name": (Type.STRING, lambda step: step.context.definition.name),
    "transformation file name": (Type.STRING, lambda step: step.context.definition.file.url),
    "user modified": (Type.STRING, lambda step: step.context.definition.header.get("modified_user")),
    "date modified": (Type.DATE, _modified),
    "hostname": (Type.STRING, lambda _: system.setting("KETTLE_SYSTEM_HOSTNAME") or socket.gethostname()),
    "hostname real": (Type.STRING, lambda _: socket.gethostname()),
    "ip address": (Type.STRING, _address),
    **{f"command line argument {number}": _argument(number) for number in range(1, 11)},
    "kettle version": (Type.STRING, lambda _: system.KETTLE_VERSION),
    "kettle build version": (Type.STRING, lambda _: f"pykitchen {VERSION}"),
    "kettle build date": (Type.DATE, lambda _: int(os.path.getmtime(__file__) * 1000)),
    "current pid": (Type.INTEGER, lambda _: os.getpid()),
    "available processors": (Type.INTEGER, lambda _: machine.cores()),
    "jvm cpu time": (Type.INTEGER, lambda _: time.process_time_ns() // 1_000_000),
    "jvm max memory": _memory("SC_PHYS_PAGES"),
    "jvm total memory": _memory("SC_PHYS_PAGES"),
    "total physical memory size": _memory("SC_PHYS_PAGES"),
    "jvm free memory": _memory("SC_AVPHYS_PAGES"),
    "jvm available memory": _memory("SC_AVPHYS_PAGES"),
    "free physical memory size": _memory("SC_AVPHYS_PAGES"),
    "total swap space size": _kernel_size("/proc/meminfo", "SwapTotal"),
    "free swap space size": _kernel_size("/proc/meminfo", "SwapFree"),
    "committed virtual memory size": _kernel_size("/proc/self/status", "VmSize"),
    "previous result result": _previous("ok", Type.BOOLEAN),
    "previous result log text": _previous("log_text", Type.STRING),
    "previous result entry nr": _previous("entry_number"),
    "previous result nr files retrieved": _previous("files_retrieved"),
    "previous result nr lines deleted": _previous("deleted"),
    "previous result nr lines rejeted": _previous("counts.rejected"),  # as older files spell it
    "previous result exist status": _previous("exit_status"),
    "previous result nr errors": _previous("errors"),
    "previous result nr rows": (Type.INTEGER, lambda step: len(step.context.previous.rows)),
    "previous result nr files": (Type.INTEGER, lambda step: len(step.context.previous.files)),
    "previous result is stopped": (Type.BOOLEAN, lambda step: step.context.is_cancelled),
    **{
        f"previous result nr lines {name}": _previous(f"counts.{name}")
        for name in ("input", "output", "read", "updated", "written", "rejected")
    },
}


class Wanted(Tags):
    name: str = tag("name", "The field to add.", inject="FIELD_NAME")
    fact: str = tag("type", "What it holds, such as `system date (fixed)` or `last month start`.", inject="FIELD_TYPE")

    def validate(self) -> None:
        if self.fact and self.fact.lower() not in _FACTS and not PERIOD.fullmatch(self.fact.lower()):
            raise Unsupported(f"The system information [{self.fact}] is not supported")


class Settings(Tags):
    fields: tuple[Wanted, ...] = tag("fields/field", "The fields to add.")


class GetSystemInfo(Operator[Settings]):
    starts_alone = True
    effects = always(NOTHING)

    def process(self, batch: Batch) -> Batch:
        if not self.copy.has_input:
            self.counts.read = 1
        return batch.add(*(self._column(wanted).repeated(len(batch)) for wanted in self.settings.fields))

    def _column(self, wanted: Wanted) -> Column:
        if period := PERIOD.fullmatch(wanted.fact.lower()):
            return Column.of(Field(wanted.name, Type.DATE), [period_edge(period, self.context.started)])
        kind, fact = _FACTS.get(wanted.fact.lower(), (Type.STRING, lambda _: None))
        value = fact(self)
        if value == "" and "argument" not in wanted.fact.lower():
            value = None
        field = Field(wanted.name, kind, 10, 0) if kind == Type.INTEGER else Field(wanted.name, kind)
        return Column.of(field, [value])
