"""The base of the steps that write their rows to files."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import ClassVar

from pykitchen.core.errors import Stopped
from pykitchen.engine.component import S
from pykitchen.engine.context import StepContext
from pykitchen.engine.outputs import Output
from pykitchen.engine.step import Operator
from pykitchen.storage.outputs import OutputFiles


class FileWriter(Operator[S]):
    """A failed run leaves older files as they were, unless this step's rows tell why it failed."""

    leaves_part: ClassVar[bool] = False
    """Its files can be read when cut short, so a local one that replaces none stays after a failure."""

    def __init__(self, settings: S, context: StepContext) -> None:
        super().__init__(settings, context)
        copy = context.copy
        copy.writes_files = True
        has_later_steps = any(not queue.is_tap for queue in copy.port.outputs)
        self.output_files = OutputFiles(copy.port.traffic, has_later_steps, self.leaves_part)
        self.resources.callback(self._discard)
        self.streams = self.resources.enter_context(ExitStack())
        """Holds what `output_files` has opened. It is closed before the files are published."""

    def run(self) -> Iterator[Output]:
        try:
            yield from super().run()
        except Stopped:
            if not self.stop.is_set and self.copy.keeps_evidence:
                self.wind_up()
                self._publish()
            raise
        self._publish()

    def wind_up(self) -> None:
        """Complete the files with the rows that have come, although the input has broken off."""
        for _ in self.finish():
            pass

    def _publish(self) -> None:
        self.streams.close()
        self.output_files.publish()

    def _discard(self) -> None:
        for file in self.output_files.discard():
            self.context.withdraw_result_file(file)  # or a failure hop would mail the older one
            self.log.basic(f"{file} is left as it was before this run")
