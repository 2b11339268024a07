"""A Firebird server on loopback."""

import os
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support import servers


@contextmanager
def firebird(schema):
    """Yields a database that these statements have made. It holds its own users."""
    with tempfile.TemporaryDirectory() as folder:
        server = servers.installed("firebird", folder)
        home, port = Path(folder, "data"), servers.free_port()
        database = home / "shop.fdb"
        settings = ["RemoteBindAddress = 127.0.0.1", f"RemoteServicePort = {port}", f"SecurityDatabase = {database}"]
        (home / "firebird.conf").write_text("\n".join(settings) + "\n")
        environment = os.environ | {"FIREBIRD": str(home), "FIREBIRD_LOCK": folder, "FIREBIRD_TMP": folder}
        script = (
            f"create database '{database}' user '{servers.USER}' default character set utf8;"
            f"create user {servers.USER} password '{servers.PASSWORD}'; commit; {schema}; commit;\n"
        )
        subprocess.run(["isql-fb", "-q", "-b"], input=script.replace(";", ";\n").encode(), env=environment, check=True)
        address = "127.0.0.1", port
        with servers.serving([server], lambda: socket.create_connection(address).close(), env=environment):
            yield servers.Database("FIREBIRD", str(database), None, port)
