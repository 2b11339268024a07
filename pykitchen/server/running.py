"""The process of one run. Its main thread listens to the server, while another does the work."""

import gc
import os
import signal
import sys
import threading
import time
import traceback
from contextlib import ExitStack, suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import NoReturn

from pykitchen.core import system, threads
from pykitchen.core.environment import Environment
from pykitchen.core.errors import KettleError, describe
from pykitchen.core.log import Log, console
from pykitchen.core.stop import Stop
from pykitchen.engine.events import Event, StepsCounted, StepsEnded
from pykitchen.engine.execution import Execution, Hook, Run
from pykitchen.engine.job import JobRun
from pykitchen.engine.result import Result
from pykitchen.engine.transformation import TransformationRun
from pykitchen.model.definitions import Definition
from pykitchen.server import endings, launching
from pykitchen.server.loading import library_for
from pykitchen.server.messages import CUT_OFF, Counted, Ended, Ending, Output, Prepared, Status, Steps, Task, Wishes
from pykitchen.server.rehearsal import rehearse
from pykitchen.toolkit.text import servlet
from pykitchen.watchers.history import runs
from pykitchen.watchers.history.recording import Recording
from pykitchen.watchers.history.resuming import Resumer

GRACE_SECONDS = 10
"""A run that has not stopped by then is left; servers roll back when its sessions drop."""
SAMPLE_SECONDS = 0.25
IDLE_SECONDS = 0.1
"""A spare rehearses only after so long. On a busy server that would take the processor from real runs."""
_OUTPUT_BYTES = 1 << 20


def main(pipe: Connection, variables: dict[str, str]) -> NoReturn:
    signal.signal(signal.SIGINT, lambda *_: None)  # the server hears the same Ctrl-C, and decides
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    gc.set_threshold(50_000)  # steps make rows by the ten thousand, and few of them are in cycles
    try:
        if not pipe.poll(IDLE_SECONDS):
            rehearse()
        task = pipe.recv()
    except (EOFError, OSError):
        os._exit(0)
    with replace(Environment.of_process(), variables=variables).entered():
        OneRun(task, pipe).attend()
    os._exit(0)


class OneRun(Hook):
    def __init__(self, task: Task, pipe: Connection) -> None:
        self._task = task
        self._pipe = pipe
        self._sending = threading.Lock()
        self._closing = threading.Lock()
        self._wishes = task.wishes
        self._released = threading.Event()
        self._stop = Stop()
        self._stopped_at: float | None = None
        self._recording = Recording(on_stop=self._begin_to_stop, number=task.number)
        sinks = () if system.switch("KETTLE_DISABLE_CONSOLE_LOGGING") else (console,)
        self._log = Log("Carte", task.order.level, (*sinks, self._recording.sink))
        self._execution: JobRun | TransformationRun | None = None
        self._steps: Steps = []

    def attend(self) -> None:
        """Until the run has ended and the server has hung up, or the run has outlasted its stop."""
        signal.signal(signal.SIGTERM, lambda *_: self._begin_to_stop())
        work = threads.start(self._work)
        is_linked = True
        while work.is_alive():
            if is_linked:
                is_linked = self._listen()
            else:
                work.join(SAMPLE_SECONDS)
            self._steer()
            if self._stopped_at and time.monotonic() > self._stopped_at + GRACE_SECONDS:
                self._log.error(f"It has not stopped within {GRACE_SECONDS} seconds, so its process is ended")
                self._close(Ending.without_result(Status.ABORTED, "The run did not stop, so its process was ended."))
                os._exit(1)

    def prepared(self, execution: Execution[Definition]) -> None:
        if execution is self._execution:
            execution.run.events.sample(execution.id)
            self._send(Prepared(self._steps))
            if self._wishes.holds:
                self._released.wait()

    def _listen(self) -> bool:
        """False once the server has hung up. Before the end, that means that it is gone."""
        try:
            if self._pipe.poll(SAMPLE_SECONDS):
                self._wishes = self._pipe.recv()
        except (EOFError, OSError):
            if not self._closing.locked():
                self._wishes = Wishes(stops=True, cuts_off=True)
            return False
        return True

    def _steer(self) -> None:
        wishes = self._wishes
        if wishes.stops:
            self._begin_to_stop()
        if not wishes.holds:
            self._released.set()
        execution = self._execution
        if isinstance(execution, TransformationRun) and not self._closing.locked():
            execution.traffic.is_paused = wishes.pauses
            if wishes.ends_sources:
                execution.end_sources()
            execution.run.events.sample(execution.id)
            self._send(Counted(self._steps))

    def _begin_to_stop(self) -> None:
        if self._stopped_at is None:
            self._stopped_at = time.monotonic()
            threads.start(self._stop.set)

    def _work(self) -> None:
        began = time.monotonic()
        with self._stop.calling(self._released.set):
            try:
                with ExitStack() as resources:
                    result = self._execute(resources)
                assert self._execution
                ending = endings.of(self._execution, result, self._task.number, time.monotonic() - began)
                ending.steps = self._steps
            except BaseException as error:
                self._recording.begin(self._task.subject)
                self._log.error(describe(error))
                self._log.debug(traceback.format_exc())
                ending = Ending.without_result(Status.FAILED)
        self._close(ending)

    def _execute(self, resources: ExitStack) -> Result:
        task = self._task
        order = task.order
        run = Run(library_for(order), safe_mode=order.safe_mode, passed_batch_id=order.batch_id)
        log = run.events.relaying(launching.with_log_file(self._log, order, resources), self._log.subject, run="")
        execution = launching.execution_for(task, run, log, self._stop)
        self._recording.begin(task.subject, run.library, launching.as_command(order))
        self._recording.watch(run.events)
        run.events.subscribe(self._count, (StepsCounted, StepsEnded))
        run.hooks.append(self)
        if task.answers_a_request:
            servlet.receivers().append(self._send_output)
        resumer = Resumer.hooked_into(execution, None, log, task.number) if launching.as_command(order) else None
        self._execution = execution
        result = execution.execute()
        if resumer:
            resumer.close(succeeded=result.ok)
        return result

    def _count(self, event: Event) -> None:
        execution = self._execution
        if isinstance(event, StepsCounted | StepsEnded) and execution and event.run == execution.id:
            self._steps = endings.steps(event.steps, self._wishes, self._stop.is_set)

    def _send_output(self, content: bytes) -> None:
        for start in range(0, len(content), _OUTPUT_BYTES):
            self._send(Output(content[start : start + _OUTPUT_BYTES]))

    def _close(self, ending: Ending) -> None:
        """Only the first call counts."""
        if not self._closing.acquire(blocking=False):
            return
        succeeded = ending.result["result"] and not ending.result["is_stopped"]
        if self._wishes.cuts_off and ending.result["is_stopped"]:
            self._log.error(CUT_OFF)
            ending = Ending.without_result(Status.ABORTED, CUT_OFF)
            ending.steps = self._steps
        with suppress(OSError):  # the server is told in any case
            ending.keep(self._task.number)
        if ending.trouble == CUT_OFF:
            with suppress(KettleError):
                runs.end(self._task.number, runs.State.CUT_OFF, error=CUT_OFF)
        self._recording.end(0 if succeeded else 1, stopped=self._stop.is_set)
        self._send(Ended(ending.status, ending.trouble))

    def _send(self, message: object) -> None:
        with self._sending, suppress(OSError):  # `_listen` notices that the server is gone
            self._pipe.send(message)
