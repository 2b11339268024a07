"""Wait for file."""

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
    def effects(s: Settings) -> Effects:
        return Effects(reads_files=[s.name])

    def run(self, previous: Result) -> Result:
        s = self.settings
        file, cycle = locate(s.name), s.cycle if s.cycle > 0 else 60
        deadline = time.monotonic() + (s.timeout if s.timeout > 0 else math.inf)
        while not (status := file.status()):
            if time.monotonic() >= deadline:
                self.log.basic(f"{file} did not come within {s.timeout} seconds")
                return previous.but(ok=s.true_on_timeout)
            self.stop.sleep(min(cycle, deadline - time.monotonic()))
        size = None
        while s.until_steady and status and status.size != size:
            self.stop.sleep(cycle)
            size, status = status.size, file.status()
        return previous.passed().with_files(*[self.result_file(file)] * (s.add_to_result and not file.is_folder()))
