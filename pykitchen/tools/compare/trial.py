"""One run of one engine, with the servers that it needs. It is a process of its own, so that it can be sandboxed."""

import json
import pickle
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from pykitchen.core import threads
from pykitchen.core.environment import Environment
from pykitchen.core.errors import KettleError, describe
from pykitchen.tools.compare import programs
from pykitchen.tools.compare.copies.server import Server
from pykitchen.tools.compare.mail_sink import MailSink
from pykitchen.tools.compare.scratch import Stage


class Launch(NamedTuple):
    command: Sequence[str]
    folder: Path
    variables: Mapping[str, str]
    most_seconds: float | None


class Ending(NamedTuple):
    code: int | None
    """None if it took too long and was ended."""
    seconds: float


class Order(NamedTuple):
    stage: Stage
    servers: Sequence[Server]
    sink: MailSink | None = None
    launch: Launch | None = None
    """Without one, the servers are only filled, and their tables are read."""

    def command(self, path: Path) -> programs.Command:
        """What carries it out, and prints the ending. It holds passwords, so it goes through a private file."""
        path.write_bytes(pickle.dumps(self))
        return [sys.executable, "-P", "-c", f"from {__name__} import main; main()", path]


def ending_in(printed: str) -> Ending:
    return Ending(*json.loads(printed.splitlines()[-1]))


def main() -> None:
    order = pickle.loads(Path(sys.argv[1]).read_bytes())
    try:
        with Environment.of_process().entered():
            print(json.dumps(_carry_out(order)))
    except (KettleError, OSError) as error:
        sys.exit(describe(error))


def _carry_out(order: Order) -> Ending:
    with ExitStack() as running:
        for server in order.servers:
            running.enter_context(server.afresh())
        if order.sink:
            running.enter_context(order.sink.running(order.stage.mails))
        ending = _run(order.launch, order.stage.log) if order.launch else Ending(0, 0)
        for server in order.servers:
            server.read_tables(order.stage.tables)
    return ending


def _run(launch: Launch, log: Path) -> Ending:
    began = time.monotonic()
    with Environment(launch.variables, launch.folder).entered():
        engine = programs.start(launch.command, launch.folder)
        logging = threads.start(programs.keep_output, engine, log)
        logging.join(launch.most_seconds)
        ending = Ending(None if logging.is_alive() else engine.returncode, time.monotonic() - began)
        engine.end()  # with all that it has left running
        engine.release()
    return ending
