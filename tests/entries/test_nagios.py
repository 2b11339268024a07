import socket
import time
from pathlib import Path

import pytest

from tests.support import servers
from tests.support.entries import fails, succeeds


@pytest.mark.parametrize(("encryption", "method"), [("none", 0), ("xor", 1), ("tripledes", 3)])
def test_the_server_takes_the_check(encryption, method, tmp_path):
    port = servers.free_port()
    commands = tmp_path / "commands"
    commands.touch()
    options = {"server_address": "127.0.0.1", "server_port": port, "command_file": commands}
    options |= {"pid_file": tmp_path / "pid", "password": servers.PASSWORD, "decryption_method": method}
    Path("nsca.cfg").write_text("".join(f"{name}={value}\n" for name, value in options.items()))
    command = [servers.program("nsca", "apt-get install nsca"), "-c", "nsca.cfg", "-f", "--single"]
    with servers.serving(command, lambda: socket.create_connection(("127.0.0.1", port)).close()):
        server = {"servername": "127.0.0.1", "port": port, "password": servers.PASSWORD, "encryptionMode": encryption}
        check = {"senderServerName": "etl", "senderServiceName": "load", "level": "warning", "message": "7 rows"}
        succeeds("SEND_NAGIOS_PASSIVE_CHECK", **server, **check)
        deadline = time.monotonic() + 10
        while not commands.read_text() and time.monotonic() < deadline:
            time.sleep(0.02)
    assert commands.read_text().endswith("PROCESS_SERVICE_CHECK_RESULT;etl;load;1;7 rows\n")


def test_a_server_that_is_down_is_named():
    down = {"servername": "127.0.0.1", "port": servers.free_port()}
    assert "The NSCA server 127.0.0.1" in fails("SEND_NAGIOS_PASSIVE_CHECK", **down, message="m")
