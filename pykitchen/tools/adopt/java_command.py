"""Reads the command with which a start script would have started Java."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from pykitchen.core import system

MAIN_CLASSES = {
    "org.pentaho.di.kitchen.Kitchen": "kitchen",
    "org.pentaho.di.pan.Pan": "pan",
    "org.pentaho.di.www.Carte": "carte",
}

_PASSED = ["env", "PYKITCHEN_JAVA=passed"]
"""Stands before a script that takes the place of Java."""
_OWN_SETTINGS = ("KETTLE_REPOSITORY", "KETTLE_USER", "KETTLE_PASSWORD", "PYKITCHEN_")
"""pykitchen looks for these in the environment, but a script may only hand them over as -D options."""


class JavaCommand(NamedTuple):
    program: str
    options: Sequence[str]
    """Java's own."""
    arguments: Sequence[str]
    initial_folder: str
    """Where the script was called, if it tells."""
    is_java: bool

    @classmethod
    def read(cls, words: Sequence[str]) -> Self | None:
        """None if it starts something else, such as Spoon."""
        is_java = list(words[:2]) != _PASSED
        place = next((place for place, word in enumerate(words) if word in MAIN_CLASSES), None)
        if place is not None:
            program = MAIN_CLASSES[words[place]]
        elif not is_java and Path(words[2]).stem in MAIN_CLASSES.values():
            place = 2
            program = Path(words[2]).stem
        else:
            return None
        options = list(words[1:place])
        arguments = list(words[place + 1 :])
        if "-jar" in options:
            del options[options.index("-jar") :]
        if arguments[:1] == ["-initialDir"] and len(arguments) > 1:
            return cls(program, options, arguments[2:], arguments[1], is_java)
        return cls(program, options, arguments, "", is_java)

    def variables(self, kettle: Path, exported: Mapping[str, str], working_folder: Path) -> dict[str, str]:
        """What pykitchen needs in its environment, beside the `exported`, to start from what this Java would have."""
        properties = self._properties(exported)
        start = working_folder if self.is_java else kettle
        found = {name: value for name, value in properties.items() if name.startswith(_OWN_SETTINGS)}
        if home := exported.get("KETTLE_HOME") or properties.get("KETTLE_HOME"):
            found["KETTLE_HOME"] = str(start / home)
        found["PYKITCHEN_INSTALL_DIR"] = str(start)
        if start.resolve() != kettle.resolve() and "PYKITCHEN_JAVA_LIB" not in exported:
            found.setdefault("PYKITCHEN_JAVA_LIB", os.pathsep.join(str(kettle / name) for name in ("lib", "libext")))
        found[system.JAVA_OPTIONS] = " ".join(_quoted(f"-D{name}={value}") for name, value in properties.items())
        return found

    def _properties(self, exported: Mapping[str, str]) -> dict[str, str]:
        """In Java's order of precedence."""
        properties = _account_home() if self.is_java else {}
        properties |= system.defined_in(
            f"{exported.get('JAVA_TOOL_OPTIONS', '')} {exported.get('JDK_JAVA_OPTIONS', '')}"
        )
        for word in self.options:
            if word.startswith("-D"):
                name, _, value = word.removeprefix("-D").partition("=")
                properties[name] = value
        return properties | system.defined_in(exported.get("_JAVA_OPTIONS", ""))


def _account_home() -> dict[str, str]:
    """Java does not go by `HOME`."""
    if os.name != "posix":
        return {}
    import pwd

    try:
        return {"user.home": pwd.getpwuid(os.getuid()).pw_dir}
    except KeyError:  # as in a container
        return {}


def _quoted(word: str) -> str:
    return '"' + word.replace('"', '"\'"\'"') + '"'
