"""Process files: copy, move or delete the file of each row.

>>> write("in/a.txt", "text")
>>> move = step("ProcessFiles", sourcefilenamefield="old", targetfilenamefield="new", operation_type="move")
>>> show(grid("old, new", [("in/a.txt", "in/b.txt")]), move)
old | new
in/a.txt | in/b.txt
>>> tree("in")
{'b.txt': 'text'}
"""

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
        settings = self.settings
        self.reads = (
            [settings.source_field]
            if settings.operation == Operation.DELETE
            else [settings.source_field, settings.target_field]
        )

    def handle(self, row: Row) -> tuple[()]:
        settings = self.settings
        source = self.source(row)
        if settings.operation == Operation.DELETE:
            if not settings.simulate:
                source.delete()
            return ()
        target = self.target(row, prepare=not settings.simulate)
        if target.exists() and not settings.overwrite:
            self.log.detailed(f"{target} exists, so {source} is left as it is")
        elif not settings.simulate and source.url != target.url:
            if settings.operation == Operation.COPY:
                source.copy_to(target)
            else:
                source.move_to(target)
        if settings.to_result and source.exists():
            self.add_result_file(target, comment="File was processed by a Process files step")
        return ()
