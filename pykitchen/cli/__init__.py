"""The commands `pykitchen`, `kitchen`, `pan` and `carte`."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from pykitchen.cli.options import COMMANDS, KITCHEN, PAN, Program, names_a_transformation
from pykitchen.core import machine


def main() -> NoReturn:
    """`pykitchen` is a subcommand, or kitchen, or pan if its options name a transformation."""
    if sys.argv[1:2] == ["adopted"] and len(sys.argv) > 3:
        _adopted(Path(sys.argv[2]).resolve(), sys.argv[3:])
    if sys.argv[1:2] == ["serve"]:
        _serve("pykitchen serve", sys.argv[2:])
    if sys.argv[1:2] and sys.argv[1] in COMMANDS:
        from pykitchen.cli.commands import run_command
        from pykitchen.core.environment import Environment

        _tolerate_any_text()
        with Environment.of_process().entered():
            run_command()
    _exit_with(PAN if names_a_transformation(sys.argv[1:]) else KITCHEN)


def kitchen() -> NoReturn:
    _exit_with(KITCHEN)


def pan() -> NoReturn:
    _exit_with(PAN)


def carte() -> NoReturn:
    _serve("carte", sys.argv[1:])


def _serve(program: str, words: list[str]) -> NoReturn:
    _tune_polars()
    from pykitchen.cli.server_command import run

    _tolerate_any_text()
    _fill_closed_streams()
    sys.exit(run(program, words))


def _adopted(kettle: Path, command: list[str]) -> NoReturn:
    """For the stand-in of an adopted folder. Java's variables are taken before any of ours is set."""
    locale = os.environ.pop("PYKITCHEN_LC_CTYPE", None)
    variables = dict(os.environ)
    if locale == "":
        variables.pop("LC_CTYPE", None)
    elif locale:
        variables["LC_CTYPE"] = locale
    _tune_polars()
    from pykitchen.cli.adopted import Java, adopted

    _exit_after(lambda: adopted(kettle, Java(command, variables, Path.cwd())))


def _tolerate_any_text() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]


def _fill_closed_streams() -> None:
    """Or a data file or socket would get the number of one, and with it what libraries print there."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def _tune_polars() -> None:
    """Steps run side by side already, so a pool as wide as the machine costs more than it gains.

    Each step frees what another has allocated, so an arena for each thread would mostly hold unused memory.
    """
    width = max(machine.cores() // 2, 1)
    os.environ.setdefault("POLARS_MAX_THREADS", str(width))
    os.environ.setdefault("_RJEM_MALLOC_CONF", f"narenas:{width},dirty_decay_ms:100,muzzy_decay_ms:0")


def _exit_with(program: Program) -> NoReturn:
    _tune_polars()
    from pykitchen.cli.launch import launch

    _exit_after(lambda: launch(program, sys.argv[1:]))


def _exit_after(work: Callable[[], int]) -> NoReturn:
    from pykitchen.core import environment

    environment.is_whole_process.set()
    _tolerate_any_text()
    _fill_closed_streams()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # until the run begins, there is nothing to undo
    code = work()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(code)  # all is closed by now, and unloading the libraries would take longer than a small job
