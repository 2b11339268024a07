"""What kitchen and pan do with a command line: their log lines and exit codes."""

import gc
import os
import signal
import sys
import time
import traceback
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from pykitchen import repositories, storage
from pykitchen.cli.options import KITCHEN, PAN, CommandLine, Program, parse, run_to_resume
from pykitchen.core import environment, system, threads
from pykitchen.core.errors import KettleError, describe
from pykitchen.core.log import Level, Log, console, file_sink, local_time
from pykitchen.core.redaction import names_a_password, redacted
from pykitchen.core.stop import Stop
from pykitchen.core.version import VERSION
from pykitchen.model.definitions import Definition, Job, Transformation
from pykitchen.model.library import Library
from pykitchen.model.repository import UnknownRepository

if TYPE_CHECKING:
    from pykitchen.engine.execution import Cluster, Run
    from pykitchen.engine.job import JobRun
    from pykitchen.engine.transformation import TransformationRun
    from pykitchen.watchers.history.recording import Recording

FAILED = 1
CANNOT_START = 3
NOTHING_RUN = 7
BAD_OPTION = 8
USAGE = 9
GRACE_SECONDS = 10
"""After a signal, a run that has not stopped by then is left; servers roll back when its sessions drop."""
SWITCH_SECONDS = 0.0005
"""A step needs the GIL only for a moment between two calls of Polars, but waits so long for it each time."""
AFTER_SIGNALS = (129, 130, 143)


def launch(program: Program, words: list[str]) -> int:
    with environment.Environment.of_process().entered():
        return launch_here(program, words)


def launch_here(program: Program, words: list[str], library: Library | None = None) -> int:
    """In the present environment. A `library` is that of the command line, and may have its files loaded already."""
    line = parse(program, words)
    if not words or line.flag("help") or words == ["-h"]:
        print(program.usage)
        return 0 if words else USAGE
    if line.flag("version"):
        print(f"pykitchen {VERSION}, following Kettle {system.KETTLE_VERSION}")
        if len(words) == 1:
            return 0
    if (number := run_to_resume(line)) is not None and not (line.get("file") or line.get("job")):
        return _resume_as_started(number, line)
    with ExitStack() as resources:
        try:
            log = open_log(program, line, resources)
        except (KettleError, OSError) as error:
            print(f"ERROR: {program.name} can't continue: {redacted(describe(error))}")
            return program.cannot_log
        gc.disable()  # loading makes many objects, and no garbage
        from pykitchen.watchers.history.recording import Recording

        recording = Recording(on_stop=lambda: signal.raise_signal(signal.SIGTERM))
        log = log.also_to(recording.sink)
        if line.problem:
            log.error(line.problem)
            if program is PAN:
                return BAD_OPTION
        if line.get("level"):
            shown = "Row Level (very detailed)" if log.level == Level.Rowlevel else log.level.name
            log.minimal(f"Logging is at level : {shown}")
        log.minimal("Start of run.")
        return _load_and_run(program, line, log, recording, resources, library)


def _resume_as_started(number: int, line: CommandLine) -> int:
    """In a new process, since its zone, locale and library paths are fixed when it starts."""
    from pykitchen.core import processes
    from pykitchen.watchers.history import again, runs

    given = again.Given(line.values, line.parameters, line.arguments, environment.current().variables)
    try:
        run = runs.get(number)
        if run.kind != Job.kind:
            raise KettleError(f"Run {number} is one of a {run.kind}, and only a job can be resumed")
        words, folder, variables = again.command(run, given)
        return processes.in_our_place(words, variables, Path(folder), started=lambda _: None)
    except (KettleError, OSError) as error:
        print(f"ERROR: Kitchen can't continue: {redacted(describe(error))}")
        return NOTHING_RUN


def check_configuration(line: CommandLine) -> None:
    local_time(0)  # reads the configuration, so that a fault in it is reported here
    for name in ("maxloglines", "maxlogtimeout"):
        if not (line.get(name).removeprefix("-") or "0").isdecimal():
            raise KettleError(f"-{name} is [{line.get(name)}], which is not a number")


def open_log(program: Program, line: CommandLine, resources: ExitStack) -> Log:
    check_configuration(line)
    sinks = () if system.switch("KETTLE_DISABLE_CONSOLE_LOGGING") else (console,)
    log = Log(program.name, Level.named(line.get("level")), sinks)
    name = line.get("logfile") or line.get("log")
    if not name:
        return log
    opening = storage.locate(name).write(append=True)
    return log.also_to(resources.enter_context(file_sink(opening)))


def _load_and_run(
    program: Program, line: CommandLine, log: Log, recording: "Recording", resources: ExitStack, library: Library | None
) -> int:
    stop = Stop()
    code = program.cannot_load
    definition = None
    try:
        library = library or library_of(line)
        if (listed := _list(program, line, library, log)) is not None:
            return listed
        if not line.get("file") and not (library.repository and line.get(program.kind)):
            code = NOTHING_RUN
            raise KettleError(f"Nothing is named to run. Give -file=FILE, or -rep with -{program.kind}.")
        definition = load(program, line, library)
        if line.flag("listparam"):
            _list_parameters(definition, line, log)
            return NOTHING_RUN

        from pykitchen.cli.watching import Watching
        from pykitchen.engine.execution import Call, Run
        from pykitchen.runner import prepare

        run = Run(library, safe_mode=line.flag("safemode"))
        if line.get("export"):
            _export(definition, run, line, log)
            return NOTHING_RUN
        log = run.events.relaying(log, log.subject, run="")
        execution = prepare(definition, Call(run, log, stop, line.parameters, tuple(line.arguments)))
        if "cluster" in line.values:
            run.cluster = _cluster(line, resources)
        elif line.get("overlap"):
            log.minimal("Without -cluster, the rounds of the entries in -overlap run one after another")
        record(recording, program, line, definition, library)
        watching = Watching(execution, line, log, recording)
    except Exception as error:
        if isinstance(error, UnknownRepository):
            code = NOTHING_RUN
        if program is KITCHEN:
            log.plain(f"ERROR: Kitchen can't continue because the job couldn't be loaded.\n{redacted(describe(error))}")
        else:
            log.plain(f"Processing has stopped because of an error: \n{redacted(describe(error))}")
        if line.get("file") or line.get(program.kind):
            record(recording, program, line, definition, library)
            recording.end(code, error=describe(error))
        return code
    gc.freeze()
    gc.set_threshold(50_000)  # steps make rows by the ten thousand, and few of them are in cycles
    gc.enable()
    sys.setswitchinterval(SWITCH_SECONDS)
    code = _until_signal(execution, stop, log)
    watching.end(code)
    recording.end(code, stopped=code in AFTER_SIGNALS)
    if recording.fault:
        log.detailed(f"The run is not wholly in the history: {recording.fault}")
    return code


def record(
    recording: "Recording",
    program: Program,
    line: CommandLine,
    definition: Definition | None,
    library: Library | None,
    engine: str = "pykitchen",
) -> None:
    """Begin the run's record. A file that could not be loaded is named as it was given."""
    from pykitchen.watchers.history.launches import Launch
    from pykitchen.watchers.history.runs import Subject

    if definition:
        subject = Subject.of(definition, line.parameters, line.arguments)
    else:
        file = line.get("file") or f"{line.get('dir').rstrip('/')}/{line.get(program.kind)}"
        kind = Job.kind if program is KITCHEN else Transformation.kind
        subject = Subject(file, "", kind, line.parameters, line.arguments)
    subject = subject._replace(engine=engine, ticket=system.variable("PYKITCHEN_TICKET"), resumes=run_to_resume(line))
    recording.begin(subject, library, Launch.here(line.values))


def _list_parameters(definition: Job | Transformation, line: CommandLine, log: Log) -> None:
    for name, default, description in definition.parameters:
        given = line.parameters.get(name, "")
        if names_a_password(name):
            given = "***" if given else ""
            default = "***" if default else ""
        shown_default = f", default={default}" if default else ""
        log.plain(f"Parameter: {name}={given}{shown_default} : {description}")


def _export(definition: Job | Transformation, run: "Run", line: CommandLine, log: Log) -> None:
    from pykitchen.engine.export import export
    from pykitchen.engine.namespaces import at_top

    variables = at_top(definition, run.variables, line.parameters).variables
    url = export(definition, variables, run.library, storage.locate(line.get("export")))
    log.plain(f"The job is exported. Run it with: kitchen.sh -file='{url}'")


def _cluster(line: CommandLine, resources: ExitStack) -> "Cluster":
    from pykitchen.cluster import connect

    overlap = filter(None, line.get("overlap").split(","))
    return resources.enter_context(connect(line.get("cluster"), overlap=overlap, tls=not line.flag("notls")))


def library_of(line: CommandLine) -> Library:
    """As in Kettle, the environment beats the options."""
    name = "" if line.flag("norep") else system.variable("KETTLE_REPOSITORY") or line.get("rep")
    if repositories.is_address(line.get("file")):
        name, _ = repositories.parts_of(line.get("file"))
    if not name:
        return Library()
    user = system.variable("KETTLE_USER") or line.get("user")
    password = system.variable("KETTLE_PASSWORD") or line.get("pass")
    return Library(repositories.open_repository(name, user, password))


def _list(program: Program, line: CommandLine, library: Library, log: Log) -> int | None:
    """Do a listing that the command line asks for, and give its exit code."""
    if library.repository and (line.flag("listdir") or line.flag(program.listing)):
        suffix = Job.suffix if program is KITCHEN else Transformation.suffix
        if line.flag(program.listing):
            names = [each.name for each in library.repository.listing(line.get("dir"), suffix)]
        else:
            names = library.repository.folders(line.get("dir"))
        for name in names:
            log.plain(name)
        return 0
    if line.flag("listrep"):
        for number, node in enumerate(repositories.listed(), start=1):
            kind = f"  id={repositories.kind_of(node)}" if program is KITCHEN else ""
            log.plain(f"#{number} : {node.get('name')} [{node.get('description')}]{kind}")
    elif not (line.flag("listdir") or line.flag(program.listing)):
        return None
    return NOTHING_RUN if program is KITCHEN else 0


def load(program: Program, line: CommandLine, library: Library) -> Job | Transformation:
    kind: type[Job | Transformation] = Job if program is KITCHEN else Transformation
    if library.repository and line.get(program.kind):
        return library.load_named(kind, line.get("dir"), line.get(program.kind))
    if repositories.is_address(line.get("file")):
        _, path = repositories.parts_of(line.get("file"))
        return library.load_named(kind, "", path.removesuffix(kind.suffix))
    return library.load_as(kind, storage.locate(system.properties().expand(line.get("file")), Path.cwd()))


def _until_signal(execution: "JobRun | TransformationRun", stop: Stop, log: Log) -> int:
    """Run in a thread of its own, so that this one is free to take a signal."""
    code = FAILED
    signals: list[int] = []

    def work() -> None:
        nonlocal code
        try:
            code = _run(execution, log)
        except BaseException as error:
            log.error(describe(error))
            log.debug(traceback.format_exc())

    heard = [signal.SIGTERM, signal.SIGINT]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        heard.append(signal.SIGHUP)
    for number in heard:
        signal.signal(number, lambda number, _: signals.append(number))
    worker = threads.start(work)
    while worker.is_alive() and not signals:
        worker.join(0.1)
    if not signals:
        return code
    threads.later(2 * GRACE_SECONDS, os._exit, 128 + signals[0])  # a log that nobody reads blocks
    threads.start(stop.set)
    log.error(f"Stopping on {signal.Signals(signals[0]).name}; what is not committed is rolled back")
    worker.join(GRACE_SECONDS)
    return 128 + signals[0]


def _run(execution: "JobRun | TransformationRun", log: Log) -> int:
    from pykitchen.engine.job import JobRun

    began = time.time()
    result = execution.execute()
    if isinstance(execution, JobRun):
        _log_end(log, began, result.errors)
        return 0 if result.ok else FAILED
    if not execution.could_start:
        log.plain(f"Unable to prepare and initialize the transformation [{execution.definition.name}]")
        return CANNOT_START
    _log_end(log, began, 0)
    if not result.ok:
        chosen = execution.variables.get("KETTLE_TRANS_PAN_JVM_EXIT_CODE", "")
        return int(chosen) if chosen.isdecimal() else FAILED
    execution.log.basic(" ")
    seconds = int(time.time() - began)
    for copy in execution.copies:
        lines = max(copy.counts.read, copy.counts.written)
        speed = lines // seconds if seconds else "-"
        execution.log.basic(f"Step {copy.log.subject} ended successfully, processed {lines} lines. ( {speed} lines/s)")
    return 0


def _log_end(log: Log, began: float, errors: int) -> None:
    ended = time.time()
    log.minimal("Finished!")
    if errors:
        log.error("Finished with errors")
    start, stop = (f"{local_time(moment)}.{int(moment % 1 * 1000):03}" for moment in (began, ended))
    log.minimal(f"Start={start}, Stop={stop}")
    seconds = int(ended - began)
    duration = f"{seconds} seconds"
    if seconds > 60:
        hours = f"{seconds // 3600} hours, " if seconds >= 3600 else ""
        duration = f"{hours}{seconds // 60 % 60} minutes and {seconds % 60} seconds ({duration} total)"
    log.minimal(f"Processing ended after {duration}.")
