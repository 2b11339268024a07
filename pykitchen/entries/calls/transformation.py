"""Transformation: runs one, once or for each result row.

>>> output = step("TextFileOutput", file={"name": "${CITY}", "extention": "txt"})
>>> _ = transformation(grid("n", ["1"]), output, parameters={"CITY": ""}, path="export.ktr")
>>> _ = transformation(grid("city", ["Porto", "Faro"]), step("RowsToResult"), path="cities.ktr")
>>> city = {"parameter": {"name": "CITY", "stream_name": "city"}}
>>> each = entry("TRANS", "each", filename="export.ktr", exec_per_row=True, parameters=city)
>>> passes(entry("TRANS", filename="cities.ktr"), each, entry("FILE_EXISTS", filename="Faro.txt"))
True
"""

from functools import cached_property

from pykitchen.api import Batch, Callee, Caller, Result, TransformationOfEntry, tag
from pykitchen.model.definitions import Definition, Transformation
from pykitchen.model.library import SubTransformation
from pykitchen.toolkit.calls.calling_entry import CallingEntry, CallSettings
from pykitchen.values.batch import NO_ROWS


class Settings(CallSettings):
    file: SubTransformation = tag(".", "The transformation.")
    clear_rows: bool = tag("clear_rows", "Drop the result rows first.")
    clear_files: bool = tag("clear_files", "Drop the result files first.")
    leaves_rows: bool = tag("suppress_result_data", "Fetch no result rows or files from the slave server.")
    no_effect = (*CallSettings.no_effect, "params_from_previous", "cluster", "logging_remote_work")
    outdated = ("pass_all_parameters",)  # it counts only inside <parameters>
    stored_as = {"transname": "name", "directory": "dir_path"}

    @property
    def takes_rows_back(self) -> bool:
        return not self.leaves_rows

    def callee(self, definition: Definition, caller: Caller) -> Callee:
        return TransformationOfEntry(definition, caller)


class RunTransformation(CallingEntry[Settings]):
    @cached_property
    def definition(self) -> Transformation:
        return self.context.library.called(Transformation, self.settings.file)

    def run_rounds(self, previous: Result) -> Result:
        settings = self.settings
        arguments = self.written_arguments() if settings.row_as_arguments else self.usual_arguments()

        def once(callee: Callee, result: Result, row: Batch | None) -> Result:
            given = result.but(
                ok=previous.ok,
                rows=NO_ROWS if settings.clear_rows else result.rows,
                files={} if settings.clear_files else result.files,
            )
            self.log.basic("Running transformation using the Kettle execution engine")
            return self.judged(self.call(callee, self.handed(given, row), row, arguments))

        return self.each_round(self.rounds(previous), previous.passed(), once, keeps_files=not settings.clear_files)
