"""Process files: copy, move or delete the file of each row."""

from enum import Enum

from pykitchen.api import UNKNOWN, Effects, always, tag
from pykitchen.toolkit.each_row import Row
from pykitchen.toolkit.files.row_transfer import Transfer, TransferSettings


class Operation(Enum):
    COPY = "copy"
    MOVE = "move"
    DELETE = "delete"


class Settings(TransferSettings):
    operation: Operation = tag("operation_type", "What to do.")
    overwrite: bool = tag("overwritetargetfile", "Replace an existing target; otherwise the row does nothing.")
    simulate: bool = tag("simulate", "Only check the names.")
    to_result: bool = tag("addresultfilenames", "Add the target to the result, if the source is still there.")


class ProcessFiles(Transfer[Settings]):
    error_code = "ProcessFiles001"
    effects = always(Effects(reads_files=[UNKNOWN], writes_files=[UNKNOWN]))

    def start(self) -> None:
        s = self.settings
        self.reads = [s.source_field, s.target_field * (s.operation != Operation.DELETE)]

    def handle(self, row: Row) -> tuple[()]:
        s, source = self.settings, self.source(row)
        if s.operation == Operation.DELETE:
            if not s.simulate:
                source.delete()
            return ()
        target = self.target(row, prepare=not s.simulate)
        if target.exists() and not s.overwrite:
            self.log.detailed(f"{target} exists, so {source} is left as it is")
        elif not s.simulate and source.url != target.url:
            (source.copy_to if s.operation == Operation.COPY else source.move_to)(target)
        if s.to_result and source.exists():
            self.add_result_file(target, comment="File was processed by a Process files step")
        return ()
