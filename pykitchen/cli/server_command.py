"""What `carte` does with a command line."""

import argparse
import importlib.util
import sys

from pykitchen.core.environment import Environment
from pykitchen.core.errors import KettleError, MissingExtra, describe
from pykitchen.core.redaction import redacted


def run(program: str, words: list[str]) -> int:
    parser = _parser(program)
    options = parser.parse_intermixed_args(words)
    if len(options.where) not in (1, 2) or (options.stop and len(options.where) != 2):
        parser.print_help()
        return 1
    with Environment.of_process().entered():
        try:
            if options.stop:
                _stop(options)
            else:
                _serve(options.where)
        except (KettleError, OSError) as error:
            print(f"{program}: {redacted(describe(error))}", file=sys.stderr)
            return 1
    return 0


def _parser(program: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        program,
        usage="%(prog)s HOST PORT | CONFIG.xml\n       %(prog)s HOST PORT -s -u USER -p PASSWORD",
        description="Serve Carte's protocol and the monitor, or stop a server.",
    )
    parser.add_argument("where", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("-s", "--stop", action="store_true", help="stop the server at this address")
    parser.add_argument("-u", "--userName", dest="user", default="", help="the login for that")
    parser.add_argument("-p", "--password", default="", help="its password, which may be Encrypted")
    parser.add_argument("--tls", action="store_true", help="that server speaks HTTPS")
    return parser


def is_installed() -> bool:
    return all(map(importlib.util.find_spec, ("starlette", "uvicorn", "psutil")))


def _serve(where: list[str]) -> None:
    if not is_installed():
        raise MissingExtra("The server", "server")
    from pykitchen.server.configuration import Configuration
    from pykitchen.server.serving import serve

    serve(Configuration.read(*where) if len(where) == 1 else Configuration.of_address(*where))


def _stop(options: argparse.Namespace) -> None:
    from pykitchen.core.stop import Stop
    from pykitchen.model.passwords import decrypt
    from pykitchen.net.carte import Carte, Server, address_of
    from pykitchen.net.http import Login

    host, port = options.where
    server = Server(address_of(host, port, options.tls), Login(options.user, decrypt(options.password)))
    with Carte(server, Stop()) as carte:
        if b"<request_accepted>Y" not in carte.call("stopCarte", {}):
            raise KettleError(f"{server.address} has not agreed to stop")
