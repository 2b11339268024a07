"""Gives each run that needs one a recorder. Other runs are spared even the import."""

from typing import TYPE_CHECKING, Any

from pykitchen.engine.execution import Execution, Hook
from pykitchen.engine.result import Result

if TYPE_CHECKING:
    from pykitchen.watchers.log_tables.recorder import Recorder


class LogTables(Hook):
    def __init__(self) -> None:
        self._recorders: dict[str, Recorder] = {}
        """By run id."""

    def for_worker(self) -> "LogTables":
        return LogTables()

    def began(self, execution: Execution[Any]) -> None:
        caller = execution.call.parent
        above = self._recorders.get(caller.id) if caller else None
        if not above and not execution.definition.may_have_log_tables(execution.variables):
            return
        from pykitchen.watchers.log_tables.job import JobRecorder
        from pykitchen.watchers.log_tables.transformation import TransformationRecorder

        kind = JobRecorder if execution.definition.kind == "job" else TransformationRecorder
        recorder = kind(execution, above)
        self._recorders[execution.id] = recorder
        recorder.begin()

    def ended(self, execution: Execution[Any], result: Result) -> None:
        if recorder := self._recorders.pop(execution.id, None):
            recorder.end(result)
