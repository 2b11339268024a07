"""Run SSH commands: one, or one for each row."""

import re
from collections.abc import Iterator, Mapping

from pykitchen.api import Batch, Column, Effects, Field, KettleError, Output, Type, differences, named, tag
from pykitchen.core import threads
from pykitchen.net import calls, ssh
from pykitchen.toolkit.network.row_by_row import RowByRow
from pykitchen.toolkit.network.ssh_settings import SshServer
from pykitchen.values.batch import ONE_ROW
from pykitchen.values.text import charset

KEEPALIVE_SECONDS = 30


class Settings(SshServer):
    command: str = tag("command", "The commands.", variables=True)
    command_in_row: bool = tag("dynamicCommandField", "A field holds them.")
    command_field: str = tag("commandfieldname", "That field.")
    output_field: str = tag("stdOutFieldName", "The field for output and errors.", variables=True, required=True)
    error_field: str = tag("stdErrFieldName", "The field for whether there were errors.", variables=True)
    timeout: int = tag("timeOut", "The seconds to wait for the connection.", variables=True)


class RunSshCommands(RowByRow[Settings]):
    error_code = "SSH001"

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(sends_to=[s.host], reads_files=named(s.key_file), difference=differences.HOST_KEYS)

    def start(self) -> None:
        self._login = self.settings.login(max(self.settings.timeout, 0))
        self._client = self.resources.enter_context(ssh.session(self._login, self.stop))
        if transport := self._client.get_transport():
            transport.set_keepalive(
                KEEPALIVE_SECONDS
            )  # a command may be silent for hours, but a lost server is noticed

    def run(self) -> Iterator[Output]:
        return super().run() if self.settings.command_in_row else self.process(ONE_ROW)

    def named_fields(self) -> list[str]:
        return [self.settings.command_field] * self.settings.command_in_row

    def without_rows(self, batch: Batch) -> Batch:
        return self._with(batch, [], [])

    def handle(self, row: Batch, texts: Mapping[str, str]) -> Batch:
        s = self.settings
        command = texts[s.command_field] if s.command_in_row else s.command
        if not command:
            raise KettleError("The command is empty")
        output, errors = (
            re.sub(r"\r\n?", "\n", each.decode(charset(), "replace")).removesuffix("\n") for each in self._ask(command)
        )
        return self._with(row, [output + errors], [bool(errors)])

    def _ask(self, command: str) -> tuple[bytes, bytes]:
        import paramiko

        with calls.explained(str(self._login), self.stop, paramiko.SSHException), threads.Pool(1) as reader:
            given, output, errors = self._client.exec_command(command)
            given.close()
            second = reader.submit(errors.read)
            both = output.read(), second.result()
            transport = output.channel.get_transport()
            if output.channel.recv_exit_status() < 0 and not transport.is_active():
                raise EOFError
            output.channel.close()
            return both

    def _with(self, batch: Batch, outputs: list[str], failed: list[bool]) -> Batch:
        s = self.settings
        columns = Column.of(Field(s.output_field), outputs), Column.of(Field(s.error_field, Type.BOOLEAN), failed)
        return batch.add(*(column for column in columns if column.field.name))
