"""A global scope with the runtime loaded, for one run of a step or entry.

Loading takes far longer than a small script, so a scope that can be put back as it was is kept for the next run.
"""

import functools
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pykitchen.core import environment, system
from pykitchen.core.errors import KettleError, Stopped, describe
from pykitchen.core.stop import Stop
from pykitchen.scripting.javascript import availability
from pykitchen.scripting.javascript.file_services import FileServices
from pykitchen.scripting.javascript.kettle_services import KettleServices
from pykitchen.scripting.javascript.v8 import Isolate
from pykitchen.scripting.javascript.value_services import ValueServices
from pykitchen.scripting.surroundings import Component, Execution
from pykitchen.values import text

MOST_IDLE = 4
LARGEST_IDLE_HEAP = 24 << 20


_TOPICS = (
    "host java regex strings numbers time masks formats printf calendar collections streams files digests codecs web "
    "system xml rhino words keys rows compatibility kettle entry functions step jvm reset"
)
_EXCEPTIONS = {
    FileNotFoundError: "FileNotFoundException",
    OSError: "IOException",
    ValueError: "IllegalArgumentException",
    KettleError: "KettleException",
}


_idle = environment.spares(Isolate.close)
"""Each has the zone and locale of its run."""


@functools.cache
def runtime() -> str:
    """The files of `runtime/` as one function. It is called after `$v8.settings` is set."""
    folder = Path(__file__).with_name("runtime")
    sources = [(folder / f"{topic}.js").read_text("utf-8") for topic in _TOPICS.split()]
    return "\n".join(["(function ($v8) { 'use strict';", *sources, "})($v8); ''"])


def open_scope(
    component: Component, execution: Execution, scripts: Sequence[str], **extra: Callable[..., Any]
) -> Isolate:
    """It is given up with the component's resources. Its scripts can call the services, and `extra` ones."""
    providers = ValueServices(), FileServices(component), KettleServices(component, execution)
    services: dict[str, Callable[..., Any]] = {}
    for provider in providers:
        services |= {name: getattr(provider, name) for name in vars(type(provider)) if not name.startswith("_")}
    isolate = component.resources.enter_context(_borrowed(functools.partial(_serve, services), component.stop))
    services.update(extra, hand_over=isolate.hand_over)
    isolate.value(f"$v8.settings.level = {component.log.level:d}; ''")
    if availability.needs_jvm(*scripts):
        from pykitchen.scripting.javascript.jvm_services import java_service

        services["java"] = java_service(component, execution, "".join(scripts))
        isolate.value("$k.useJvm()")
    return isolate


@contextmanager
def _borrowed(serve: Callable[[str], str], stop: Stop) -> Iterator[Isolate]:
    idle = _idle()
    try:
        isolate = idle.pop()
    except IndexError:
        isolate = None
    is_new = isolate is None
    is_kept = False
    isolate = isolate or Isolate(serve, stop)
    try:
        isolate.work_for(serve, stop, hear=lambda notes: serve(f'["log", [{notes.removesuffix(",")}]]'))
        if is_new:
            isolate.value(f"$v8.settings = {json.dumps(_settings())}; {runtime()}")
        yield isolate
        with suppress(KettleError, Stopped):
            is_sound = not isolate.is_running and len(idle) < MOST_IDLE and isolate.heap_size() < LARGEST_IDLE_HEAP
            is_kept = is_sound and isolate.value("$k.reset()") == b"clean"
    finally:
        if is_kept:
            isolate.work_for(str, Stop())
            idle.append(isolate)
        else:
            isolate.close()


def _settings() -> dict[str, object]:
    wall_clock = system.setting("KETTLE_DATEDIFF_DST_AWARE", "N") == "N"
    return {"windows": os.name == "nt", "blanks": text.BLANKS, "wallClockDiffs": wall_clock}


def _serve(services: Mapping[str, Callable[..., Any]], request: str) -> str:
    """The answer is the kind of exception, if there is one, and the result or the message."""
    try:
        name, values = json.loads(request)
        return json.dumps([None, services[name](*values)])
    except (Exception, Stopped) as error:
        kind = next((name for cls, name in _EXCEPTIONS.items() if isinstance(error, cls)), "RuntimeException")
        if isinstance(error, UnicodeDecodeError | UnicodeEncodeError):
            return json.dumps([kind, text.explain(error, error.encoding)])
        return json.dumps([kind, describe(error) if isinstance(error, OSError) else str(error)])
