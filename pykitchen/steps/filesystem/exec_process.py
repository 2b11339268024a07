"""Execute a process: run a program for each row. No shell reads the command.

>>> run = step("ExecProcess", processfield="command", resultfieldname="output", exitvaluefieldname="status")
>>> show(grid("command", ["echo hello"]), run)
command | output | status
echo hello | hello | 0
"""

import re
from contextlib import ExitStack

from pykitchen.api import UNKNOWN, Effects, Field, KettleError, Tags, Type, always, tag
from pykitchen.core.processes import started
from pykitchen.toolkit.each_row import EachRow, Row, filled
from pykitchen.values import text


class Settings(Tags):
    command_field: str = tag("processfield", "The field with the command, which is split at white space.")
    has_arguments: bool = tag("argumentsInFields", "It holds only the program, and fields hold the arguments.")
    arguments: tuple[str, ...] = tag("argumentFields/argumentField/argumentFieldName", "Those fields.")
    must_succeed: bool = tag("failwhennotsuccess", "An exit status other than 0 is an error.")
    joiner: str = tag("outputlinedelimiter", "Put between the lines that it prints.", variables=True)
    output_field: str = tag("resultfieldname", "Field for its output.", variables=True, required=True)
    error_field: str = tag("errorfieldname", "Field for its error output.", variables=True)
    status_field: str = tag("exitvaluefieldname", "Field for its exit status.", variables=True)


class ExecProcess(EachRow[Settings]):
    error_code = "ExecProcess001"
    effects = always(Effects(programs=[UNKNOWN]))

    def start(self) -> None:
        settings = self.settings
        self.reads = (
            [settings.command_field, *settings.arguments] if settings.has_arguments else [settings.command_field]
        )
        self.adds = [
            Field(settings.output_field, length=100),
            Field(settings.error_field, length=100),
            Field(settings.status_field, Type.INTEGER, 10, 0),
        ]

    def handle(self, row: Row) -> tuple[str, str, int]:
        settings = self.settings
        command = filled(row, self.settings.command_field)
        if settings.has_arguments:
            words = [command, *(row.get(field) or "" for field in settings.arguments)]
        else:
            words = re.findall("[^ \t\n\r\f]+", command) or [command]
        output, errors, status = self._run(words)
        if status and settings.must_succeed:
            raise KettleError(f"{words[0]} ended with the status {status}: {errors or output}")
        return output, errors, status

    def _run(self, words: list[str]) -> tuple[str, str, int]:
        with ExitStack() as running:
            try:
                process = running.enter_context(started(words, self.stop))
            except OSError as error:
                return "", f'Cannot run program "{words[0]}": {error.strerror}', 1
            output, errors = process.communicate()
        status = process.returncode if process.returncode >= 0 else 128 - process.returncode
        return self._joined(output), self._joined(errors), status

    def _joined(self, printed: bytes) -> str:
        """The program has run by now, so bytes that do not fit the charset cannot be a reason to fail."""
        lines = printed.lstrip(b"\r\n").splitlines()
        return self.settings.joiner.join(line.decode(text.charset(), "replace") for line in lines)
