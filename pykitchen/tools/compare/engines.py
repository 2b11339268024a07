"""How Kettle and pykitchen are started."""

import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pykitchen.core import environment, system
from pykitchen.core.environment import Environment
from pykitchen.core.errors import KettleError
from pykitchen.tools.adopt import originals, setup


class Engine(NamedTuple):
    command: list[str]
    variables: Mapping[str, str]
    """Its whole environment."""

    def told(self, settings: Mapping[str, str]) -> "Engine":
        """With these variables, also where the start scripts have made system properties of them."""
        variables = {**self.variables, **settings}
        if system.JAVA_OPTIONS in variables:
            variables[system.JAVA_OPTIONS] += "".join(f" -D{name}={shlex.quote(settings[name])}" for name in settings)
        return self._replace(variables=variables)


class Engines:
    """Kettle runs through its own start scripts, and pykitchen gets what those set up, as it would after adopt."""

    def __init__(self, folder: Path, program: str) -> None:
        self.kettle = Engine(originals.command(folder, program), dict(environment.current().variables))
        self.notes: list[str] = []
        try:
            self.environment = setup.environment(folder, program)
        except KettleError as error:  # a folder that cannot be adopted can still be compared with
            self.environment = Environment.of_process({"PYKITCHEN_INSTALL_DIR": str(folder)})
            self.notes.append(f"pykitchen did not get what Kettle's start scripts set up: {error}")
        command = [sys.executable, "-P", "-c", f"from pykitchen.cli import {program}; {program}()"]
        self.pykitchen = Engine(command, dict(self.environment.variables))
