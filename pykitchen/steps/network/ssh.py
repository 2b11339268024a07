"""Run SSH commands: one, or one for each row."""

import re
from collections.abc import Iterator

from pykitchen.api import Effects, Field, KettleError, Output, Type, differences, named, tag
from pykitchen.core import threads
from pykitchen.net import calls, ssh
from pykitchen.toolkit.each_row import EachRow, Row
from pykitchen.toolkit.network.ssh_settings import SshServer
from pykitchen.values.batch import ONE_ROW
from pykitchen.values.text import charset

KEEPALIVE_SECONDS = 30
"""A command may be silent for hours, but a lost server is noticed."""


class Settings(SshServer):
    command: str = tag("command", "The commands.", variables=True)
    command_in_row: bool = tag("dynamicCommandField", "A field holds them.")
    command_field: str = tag("commandfieldname", "That field.")
    output_field: str = tag("stdOutFieldName", "The field for output and errors.", variables=True, required=True)
    error_field: str = tag("stdErrFieldName", "The field for whether there were errors.", variables=True)
    timeout: int = tag("timeOut", "The seconds to wait for the connection.", variables=True)


class RunSshCommands(EachRow[Settings]):
    error_code = "SSH001"
    holds_rows = False

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(sends_to=[settings.host], reads_files=named(settings.key_file), difference=differences.HOST_KEYS)

    def start(self) -> None:
        settings = self.settings
        self.reads = [settings.command_field] if settings.command_in_row else []
        self.adds = [Field(settings.output_field), Field(settings.error_field, Type.BOOLEAN)]
        self._login = settings.login(max(settings.timeout, 0))
        self._client = self.resources.enter_context(ssh.session(self._login, self.stop))
        if transport := self._client.get_transport():
            transport.set_keepalive(KEEPALIVE_SECONDS)

    def run(self) -> Iterator[Output]:
        return super().run() if self.settings.command_in_row else self.process(ONE_ROW)

    def handle(self, row: Row) -> tuple[str, bool]:
        settings = self.settings
        command = row.text(settings.command_field) if settings.command_in_row else settings.command
        if not command:
            raise KettleError("The command is empty")
        output, errors = map(_text, self._ask(command))
        return output + errors, bool(errors)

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


def _text(content: bytes) -> str:
    return re.sub(r"\r\n?", "\n", content.decode(charset(), "replace")).removesuffix("\n")
