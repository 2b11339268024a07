"""The job and job entry log tables."""

from collections.abc import Iterator, Sequence
from typing import Any

from pykitchen.engine.events import EntryEnded, Event
from pykitchen.engine.execution import Execution
from pykitchen.engine.result import Counts, Result
from pykitchen.model.definitions import Part
from pykitchen.model.log_tables import Kind
from pykitchen.watchers.log_tables import date_range
from pykitchen.watchers.log_tables.performance import counters
from pykitchen.watchers.log_tables.recorder import Recorder
from pykitchen.watchers.log_tables.store import Record, Store

_NEVER_RAN = EntryEnded("", "", "", 0, ok=False, errors=0, counts=Counts(), result_rows=0, result_files=0, log_text="")


class JobRecorder(Recorder):
    kind = Kind.JOB
    reads = (EntryEnded,)

    def __init__(self, execution: Execution[Any], above: Recorder | None) -> None:
        super().__init__(execution, above)
        self._entries: dict[Part, EntryEnded] = {}
        """How each ended the last time that it ran."""

    def _note(self, event: Event) -> None:
        if isinstance(event, EntryEnded):
            self._entries[self.execution.definition.entries[event.name.lower(), event.drawing]] = event

    def _find_range(self, store: Store) -> None:
        date_range.for_job(self.execution, store)

    def _outcome(self, result: Result) -> tuple[str, Record]:
        status = "stop" if self.execution.stop.is_set else "end"
        return status, counters(result.counts) | {"ERRORS": result.errors}

    def _details(self) -> dict[Kind, Sequence[Record]]:
        if Kind.JOBENTRY not in self.tables:
            return {}
        records = [
            {
                **_entry(self._entries.get(entry, _NEVER_RAN)),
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


def _entry(ending: EntryEnded) -> Record:
    return {
        **counters(ending.counts),
        "ERRORS": ending.errors,
        "RESULT": str(ending.ok).lower(),
        "NR_RESULT_ROWS": ending.result_rows,
        "NR_RESULT_FILES": ending.result_files,
        "LOG_FIELD": ending.log_text,
    }
