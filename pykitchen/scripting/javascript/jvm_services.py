"""Passes a script's calls on to the JVM. `runtime/jvm.js` makes them."""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from pykitchen.jvm.columns import line
from pykitchen.scripting.jvm import stand_ins
from pykitchen.scripting.jvm.host import Host
from pykitchen.scripting.surroundings import Component, Execution


def java_service(component: Component, execution: Execution, code: str) -> Callable[..., list[Any]]:
    session = functools.cache(component.connect)
    host = Host(stand_ins.named("ScriptCalls"), component, execution, lambda name: nullcontext(session(name)), code)

    def call(*request: object) -> list[Any]:
        host.send(line(*request))
        return host.receive()[0]

    return call
