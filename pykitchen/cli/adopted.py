"""What the stand-in of an adopted folder does with Java's command: it chooses an engine before anything starts."""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from pykitchen.cli import launch
from pykitchen.cli.options import KITCHEN, PAN, CommandLine, Program, parse
from pykitchen.core import processes, system
from pykitchen.core.environment import Environment
from pykitchen.core.errors import KettleError, describe
from pykitchen.core.log import Level, Log, console
from pykitchen.core.redaction import redacted
from pykitchen.model.definitions import Job, Transformation
from pykitchen.model.library import Library
from pykitchen.tools.adopt import HOME, ONLY_COMPARED
from pykitchen.tools.adopt.java_command import JavaCommand

ENGINE = "PYKITCHEN_ENGINE"
CANNOT_EXECUTE = 127
_ONLY_OURS = ("resume", "cluster", "overlap")
"""Kettle would take these options for arguments, and run the whole job."""


class Java(NamedTuple):
    """As the script would have started it."""

    command: list[str]
    variables: dict[str, str]
    folder: Path

    def run(self, started: Callable[[Callable[[], None]], object] = lambda stop: None) -> int:
        try:
            return processes.in_our_place(self.command, self.variables, self.folder, started)
        except OSError as error:
            print(f"pykitchen: Kettle cannot be started: {describe(error)}", file=sys.stderr)
            return CANNOT_EXECUTE


class Choice:
    """It keeps what it has loaded, for the run or for the history."""

    def __init__(self, kettle: Path, program: Program, line: CommandLine) -> None:
        self.program = program
        self.line = line
        self.library: Library | None = None
        self.definition: Job | Transformation | None = None
        self._kettle = kettle

    def why_kettle(self) -> str:
        """Blank if the run is pykitchen's."""
        if _forced_engine() == "kettle":
            with suppress(Exception):  # by the file's full name, a later resume learns of this run
                self._load()
            return f"{ENGINE} is kettle"
        if _forced_engine() == "pykitchen" or self.our_options:
            return ""
        try:
            return self._doubt()
        except Exception as error:
            return describe(error)

    @property
    def our_options(self) -> list[str]:
        return [f"-{name}" for name in _ONLY_OURS if name in self.line.values]

    @property
    def names_a_file(self) -> bool:
        return bool(self.line.get("file") or self.line.get(self.program.kind))

    def _load(self) -> None:
        launch.check_configuration(self.line)
        self.library = launch.library_of(self.line)
        if self.names_a_file:
            self.definition = launch.load(self.program, self.line, self.library)

    def _doubt(self) -> str:
        self._load()
        if self.definition is None or self.library is None:
            return "no file is named that pykitchen knows how to load" if self.line.arguments else ""
        return "" if self.line.flag("listparam") else self._doubt_about(self.definition, self.library)

    def _doubt_about(self, definition: Job | Transformation, library: Library) -> str:
        """Also what would only fail on the way counts, since by then it is too late for Kettle."""
        from pykitchen.engine.call_tree import walk
        from pykitchen.engine.execution import Run
        from pykitchen.tools.verdicts import judge

        top = walk(definition, Run(library), self.line.parameters)
        reasons = judge(top).reasons
        if certain := [reason for reason in reasons if reason.verdict.fails]:
            return str(certain[0])
        if not reasons and not (self._kettle / HOME / ONLY_COMPARED).exists():
            return ""
        from pykitchen.tools.compare import passes

        if passes.has_passed([visit.definition for visit in top.reached()]):
            return ""
        unproven = f"{definition.file} has not passed compare as it is now"
        return f"{reasons[0]}, and {unproven}" if reasons else unproven


def _forced_engine() -> str:
    """The environment's word counts even if kettle.properties cannot be read."""
    with suppress(KettleError, OSError):
        return system.setting(ENGINE).lower()
    return ""


def adopted(kettle: Path, java: Java) -> int:
    command = JavaCommand.read(java.command)
    if command is None:
        return java.run()
    os.environ.update(command.variables(kettle, java.variables, java.folder))  # noqa: TID251, as no run has begun
    if command.initial_folder:
        with suppress(OSError):  # as in Kettle, that only matters to a relative -file
            os.chdir(command.initial_folder)  # noqa: TID251
    with Environment.of_process().entered():
        if _forced_engine() not in ("", "kettle", "pykitchen"):
            print(f"pykitchen: {ENGINE} is [{_forced_engine()}]. Set it to kettle or pykitchen.", file=sys.stderr)
            return launch.BAD_OPTION
        if command.program != "carte":
            return _job(kettle, KITCHEN if command.program == "kitchen" else PAN, list(command.arguments), java)
        if why := _why_kettle_serves(kettle):
            Log("Carte", Level.Basic, (console,)).minimal(_notice(why))
            return java.run()
    from pykitchen.cli import server_command

    sys.exit(server_command.run("carte", list(command.arguments)))  # not at once: its workers are yet to be tidied up


def _job(kettle: Path, program: Program, words: list[str], java: Java) -> int:
    gc.disable()  # loading makes many objects, and no garbage
    choice = Choice(kettle, program, parse(program, words))
    why = choice.why_kettle()
    if not why:
        return launch.launch_here(program, words, choice.library)
    if choice.our_options:
        print(f"pykitchen: Kettle has no {choice.our_options[0]}, and {why}", file=sys.stderr)
        return launch.BAD_OPTION
    gc.enable()
    return _hand_over(choice, why, java)


def _hand_over(choice: Choice, why: str, java: Java) -> int:
    """Kettle has the console and the log file to itself, but for one line."""
    from pykitchen.watchers.history.recording import Recording

    stops: list[Callable[[], None]] = []
    recording = Recording(on_stop=lambda: [stop() for stop in stops])
    notice = _notice(why)
    try:
        with ExitStack() as resources:
            launch.open_log(choice.program, choice.line, resources).minimal(notice)
    except (KettleError, OSError):
        print(notice, flush=True)
    recording.sink(f"{notice}\n", Level.Minimal)
    with suppress(KettleError, OSError):
        if choice.names_a_file:
            launch.record(recording, choice.program, choice.line, choice.definition, choice.library, engine="kettle")
    code = java.run(stops.append)
    recording.end(code, stopped=code in launch.AFTER_SIGNALS)
    return code


def _why_kettle_serves(kettle: Path) -> str:
    from pykitchen.cli import server_command

    if engine := _forced_engine():
        return f"{ENGINE} is kettle" if engine == "kettle" else ""
    if (kettle / HOME / ONLY_COMPARED).exists():
        return "a server cannot keep to the jobs that have passed compare"
    return "" if server_command.is_installed() else 'the extra "server" is not installed'


def _notice(why: str) -> str:
    return redacted(f"This runs on Kettle, not on pykitchen: {' '.join(why.split())}")
