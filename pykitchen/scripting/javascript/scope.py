"""A fresh global scope with the runtime loaded, for one run of a step or entry."""

import functools
import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pykitchen import system
from pykitchen.errors import KettleError, Stopped, describe
from pykitchen.scripting.javascript.file_services import FileServices
from pykitchen.scripting.javascript.kettle_services import KettleServices
from pykitchen.scripting.javascript.v8 import Isolate
from pykitchen.scripting.javascript.value_services import ValueServices
from pykitchen.scripting.surroundings import Component, Execution
from pykitchen.values import text

_TOPICS = (
    "host java regex strings numbers time masks formats calendar collections streams files codecs web system xml rhino "
    "rows compatibility kettle entry functions step"
)
_EXCEPTIONS = {
    FileNotFoundError: "FileNotFoundException",
    OSError: "IOException",
    ValueError: "IllegalArgumentException",
    KettleError: "KettleException",
}


@functools.cache
def runtime() -> str:
    """The files of `runtime/` as one function. It is called after `$v8.settings` is set."""
    folder = Path(__file__).with_name("runtime")
    sources = [(folder / f"{topic}.js").read_text("utf-8") for topic in _TOPICS.split()]
    return "\n".join(["(function ($v8) { 'use strict';", *sources, "})($v8); ''"])


def open_scope(component: Component, execution: Execution, **extra: Callable[..., Any]) -> Isolate:
    """It is closed with the component's resources. Its scripts can call the services, and `extra` ones."""
    providers = ValueServices(), FileServices(component), KettleServices(component, execution)
    services = {name: getattr(each, name) for each in providers for name in vars(type(each)) if name[0] != "_"}
    isolate = Isolate(functools.partial(_serve, services), component.stop)
    services.update(extra, hand_over=isolate.hand_over)
    component.resources.callback(isolate.close)
    settings = {
        "windows": os.name == "nt",
        "blanks": text.BLANKS,
        "level": component.log.level,
        "wallClockDiffs": system.setting("KETTLE_DATEDIFF_DST_AWARE", "N") == "N",
    }
    isolate.value(f"$v8.settings = {json.dumps(settings)}; {runtime()}")
    return isolate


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
