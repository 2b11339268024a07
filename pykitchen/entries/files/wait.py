"""Wait for file.

>>> write("ready.flag", "")
>>> passes(entry("WAIT_FOR_FILE", filename="ready.flag", maximum_timeout=600, check_cycle_time=10))
True
"""

import math
import time

from pykitchen.api import Effects, Entry, Result, locate, tag
from pykitchen.toolkit.files.finding import FileName, FileTags


class Settings(FileTags):
    name: FileName = tag("filename", "The file or folder.", variables=True)
    timeout: int = tag("maximum_timeout", "The seconds to wait; 0 for ever.", variables=True)
    cycle: int = tag("check_cycle_time", "The seconds between two looks.", variables=True)
    true_on_timeout: bool = tag("success_on_timeout", "Be true even if it never comes.")
    until_steady: bool = tag("file_size_check", "Then wait until its size stays the same for a cycle.")
    add_to_result: bool = tag("add_filename_result", "Add it to the result files.")


class WaitForFile(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=[settings.name])

    def run(self, previous: Result) -> Result:
        settings = self.settings
        file = locate(settings.name)
        cycle = settings.cycle if settings.cycle > 0 else 60
        deadline = time.monotonic() + (settings.timeout if settings.timeout > 0 else math.inf)
        while not (status := file.status()):
            if time.monotonic() >= deadline:
                self.log.basic(f"{file} did not come within {settings.timeout} seconds")
                return previous.but(ok=settings.true_on_timeout)
            self.stop.sleep(min(cycle, deadline - time.monotonic()))
        size = None
        while settings.until_steady and status and status.size != size:
            self.stop.sleep(cycle)
            size = status.size
            status = file.status()
        if settings.add_to_result and not file.is_folder():
            return previous.passed().with_files(self.result_file(file))
        return previous.passed()
