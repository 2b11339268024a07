"""Makes the command line of a past run again."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pykitchen.core import environment
from pykitchen.core.errors import KettleError
from pykitchen.watchers.history.hiding import HIDDEN
from pykitchen.watchers.history.launches import Launch, is_setting
from pykitchen.watchers.history.runs import RunRecord

_FOR_ONE_RUN = ("resume", "confirm")


class Given(NamedTuple):
    """What the user gives now. It wins over what is stored, and supplies the secrets."""

    options: Mapping[str, str] = {}
    parameters: Mapping[str, str] = {}
    arguments: Sequence[str] = ()
    settings: Mapping[str, str] = {}


class Command(NamedTuple):
    words: list[str]
    folder: str
    variables: dict[str, str]
    """The whole environment."""


def launch_of(run: RunRecord) -> Launch:
    if run.engine != "pykitchen":
        raise KettleError(f"Run {run.number} was handed over to Kettle, so only Kettle's own script can start it again")
    if launch := Launch.read(run.number):
        return launch
    if run.origin == "server":
        raise KettleError(f"Run {run.number} was started by the server, so only its monitor can start it again")
    raise KettleError(f"The history does not know how run {run.number} was started. Give its file and parameters.")


def command(run: RunRecord, given: Given) -> Command:
    launch = launch_of(run)
    if not Path(launch.folder).is_dir():
        raise KettleError(f"Run {run.number} was started in the folder {launch.folder}, which is gone")
    options = {name: value for name, value in launch.options.items() if name not in _FOR_ONE_RUN} | dict(given.options)
    parameters = run.parameters | dict(given.parameters)
    arguments = [each or "" for each in given.arguments or run.arguments]
    settings = {
        name: given.settings.get(name, value) if value == HIDDEN else value for name, value in launch.settings.items()
    }
    if lacking := list(_lacking(options, parameters, arguments, settings)):
        raise KettleError(f"Secrets are not stored, so run {run.number} needs these again: {', '.join(lacking)}")
    program = "kitchen" if run.kind == "job" else "pan"
    words = [sys.executable, "-P", "-c", f"from pykitchen.cli import {program}; {program}()"]
    words += [f"-{name}={value}" for name, value in options.items()]
    words += [f"-param:{name}={value}" for name, value in parameters.items()]
    others = {name: value for name, value in environment.current().variables.items() if not is_setting(name)}
    return Command(words + arguments, launch.folder, others | settings)


def _lacking(
    options: Mapping[str, str], parameters: Mapping[str, str], arguments: Sequence[str], settings: Mapping[str, str]
) -> Iterator[str]:
    yield from (f"-{name}" for name, value in options.items() if value == HIDDEN)
    yield from (f"-param:{name}" for name, value in parameters.items() if value == HIDDEN)
    if HIDDEN in arguments:
        yield "all its arguments"
    yield from (f"the environment variable {name}" for name, value in settings.items() if value == HIDDEN)
