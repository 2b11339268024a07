"""The job and job entry log tables."""

from collections.abc import Iterator, Sequence
from typing import Any

from pykitchen.engine.execution import Execution
from pykitchen.engine.log_tables import date_range
from pykitchen.engine.log_tables.performance import counters
from pykitchen.engine.log_tables.recorder import Recorder
from pykitchen.engine.log_tables.store import Record, Store
from pykitchen.engine.log_tables.tables import Kind
from pykitchen.engine.result import Result
from pykitchen.model.definitions import Part


class JobRecorder(Recorder):
    kind = Kind.JOB

    def __init__(self, execution: Execution[Any]) -> None:
        super().__init__(execution)
        self._entries: dict[Part, Record] = {}
        """How each ended the last time that it ran."""

    def entry_ended(self, job: Execution[Any], entry: Part, result: Result) -> None:
        self._entries[entry] = _entry(result) if Kind.JOBENTRY in self.tables else {}

    def _find_range(self, store: Store) -> None:
        date_range.for_job(self.execution, store)

    def _outcome(self, result: Result) -> tuple[str, Record]:
        return "stop" if self.execution.stop.is_set else "end", counters(result.counts) | {"ERRORS": result.errors}

    def _details(self) -> dict[Kind, Sequence[Record]]:
        if Kind.JOBENTRY not in self.tables:
            return {}
        records = [
            {
                **(self._entries.get(entry) or _entry(Result(ok=False))),
                "CHANNEL_ID": self.channel_of(entry.name),
                "JOBENTRYNAME": entry.name,
                "COPY_NR": int(number) if number.isdecimal() else 0,
            }
            for (_, number), entry in self.execution.definition.entries.items()
        ]
        return {Kind.JOBENTRY: records}

    def _parts(self) -> Iterator[tuple[str, Record]]:
        for name, entry in {entry.name: entry for entry in self._entries}.items():
            yield name, {"LOGGING_OBJECT_TYPE": "JOBENTRY", "OBJECT_NAME": name, "FILENAME": entry.node.get("filename")}


def _entry(result: Result) -> Record:
    return {
        **counters(result.counts),
        "ERRORS": result.errors,
        "RESULT": str(result.ok).lower(),
        "NR_RESULT_ROWS": len(result.rows),
        "NR_RESULT_FILES": len(result.files),
        "LOG_FIELD": result.log_text,
    }
