"""Writes the list of the Java classes and members that scripts can use. Run it after changing the runtime."""

import json
from pathlib import Path

from pykitchen.core.stop import Stop
from pykitchen.scripting.javascript import scope
from pykitchen.scripting.javascript.v8 import Isolate

TARGET = Path(scope.__file__).with_name("classes.json")


def listed() -> dict[str, str]:
    isolate = Isolate(str, Stop())
    try:
        isolate.value(f"$v8.settings = {{}}; {scope.runtime()}")
        return json.loads(isolate.value("$k.manifest()"))
    finally:
        isolate.close()


if __name__ == "__main__":
    TARGET.write_text(json.dumps(listed(), indent=0, sort_keys=True) + "\n", "utf-8")
