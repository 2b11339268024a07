"""Job: runs one, once or for each result row.

>>> year = {"parameter": {"name": "YEAR", "value": "2024"}}
>>> _ = job(entry("CREATE_FOLDER", foldername="${YEAR}"), parameters={"YEAR": ""}, path="prepare.kjb")
>>> passes(entry("JOB", filename="prepare.kjb", parameters=year), entry("FILE_EXISTS", filename="2024"))
True
"""

from functools import cached_property, partial

from pykitchen.api import Arguments, Batch, Callee, Caller, JobOfEntry, KettleError, Result, tag
from pykitchen.model.definitions import Definition, Job
from pykitchen.model.library import Reference, SubJob
from pykitchen.model.xml import Node
from pykitchen.toolkit.calls.calling_entry import CallingEntry, CallSettings
from pykitchen.values.batch import NO_ROWS


class Settings(CallSettings):
    file: SubJob = tag(".", "The job.")
    copies_parameters: bool = tag("params_from_previous", "Pass what the caller's parameters were given.")
    passes_export: bool = tag("pass_export", "The slave server is also sent all that the job calls.")
    no_effect = (*CallSettings.no_effect, "expand_remote_job")
    outdated = ("force_separate_logging",)
    stored_as = {"jobname": "name", "directory": "dir_path"}

    @property
    def sends_files(self) -> bool:
        return self.passes_export

    @classmethod
    def from_repository(cls, node: Node) -> Node:
        """Kettle passes over the stored method, and goes by the first of name, id and file that is given."""
        ways = {"jobname": Reference.NAME, "job_object_id": Reference.ID, "filename": Reference.FILE}
        method = next((way for path, way in ways.items() if node.get(path)), Reference.NAME)
        return node.but(Node("specification_method", method.value))

    def callee(self, definition: Definition, caller: Caller) -> Callee:
        return JobOfEntry(definition, caller, self.copies_parameters)


class RunJob(CallingEntry[Settings]):
    @cached_property
    def definition(self) -> Job:
        return self.context.library.called(Job, self.settings.file)

    def run_rounds(self, previous: Result) -> Result:
        settings = self.settings
        file = self.definition.file
        if any(caller.definition.file.url == file.url for caller in self.context.lineage()):
            raise KettleError(f"{file} calls itself. To repeat entries, draw a hop back to them.")
        once = partial(self._run_once, () if settings.row_as_arguments else self.usual_arguments())
        if settings.each_row and not len(previous.rows):
            return self.each_round([None], previous, once)
        result = self.each_round(self.rounds(previous), previous, once)
        return result.but(rows=NO_ROWS) if settings.each_row and result.ok else result

    def _run_once(self, arguments: Arguments, callee: Callee, previous: Result, row: Batch | None) -> Result:
        """A job can add result files and replace the rows, but cannot take either from its caller.

        One that ends false adds an error to those inside it.
        """
        handed = self.handed(previous, row)
        result = self.call(callee, handed, row, arguments)
        if not result.ok:
            result = result.failed(result.errors + 1)
        return self.judged(result).but(
            rows=result.rows if len(result.rows) else handed.rows,
            files={**previous.files, **result.files},
            entry_number=previous.entry_number,
            exit_status=previous.exit_status,
        )
