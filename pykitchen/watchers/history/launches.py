"""How a run was started from the command line, so that it can be started in the same way again."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple, Self

from pykitchen.core import environment, system
from pykitchen.watchers.history import store
from pykitchen.watchers.history.hiding import HIDDEN, Hiding

_FILE = "launch.json"
_SETTINGS = re.compile(
    r"KETTLE_\w+|PYKITCHEN_(?!RESUME_|TICKET)\w+|PENTAHO_\w+|OPT|TZ|LANG|LANGUAGE|LC_\w+|TMPDIR|HOME|PATH|JAVA_HOME"
    r"|CLASSPATH|LD_LIBRARY_PATH|ORACLE_HOME|ORACLE_SID|TNS_ADMIN|NLS_\w+|HADOOP_\w+|KRB5\w+|AWS_(PROFILE|\w*REGION)"
)
"""The variables of the environment whose values are kept, unless they hold a secret."""
_OF_THE_SESSION = re.compile(
    r"_|PWD|OLDPWD|SHELL|SHLVL|USER|LOGNAME|HOSTNAME|MAIL\w*|\w*TERM\w*|LS_COLORS|LESS\w*|PAGER|EDITOR|VISUAL|PS\d|HIST\w+"
    r"|LINES|COLUMNS|DISPLAY|SSH_(CLIENT|CONNECTION|TTY)|(XDG|DBUS|SUDO|SYSTEMD|MEMORY_PRESSURE)_\w+|TMUX\w*|STY|WINDOW\w*"
    r"|MOTD_SHOWN|INVOCATION_ID|JOURNAL_STREAM|POLARS_MAX_THREADS|_RJEM_\w+|PYKITCHEN_(RESUME_\w+|TICKET)"
)
"""Those that no job depends on."""


class Launch(NamedTuple):
    """The parameters and arguments are in the run's record."""

    options: Mapping[str, str]
    folder: str
    settings: Mapping[str, str]
    other_variables: list[str]
    """Only their names, since any might hold a secret."""

    @classmethod
    def here(cls, options: Mapping[str, str]) -> Self:
        variables = environment.current().variables
        settings = {name: value for name, value in variables.items() if is_setting(name)}
        others = [name for name in variables if name not in settings and not _OF_THE_SESSION.fullmatch(name)]
        return cls(options, str(system.working_folder()), settings, sorted(others))

    def write(self, number: int, hiding: Hiding) -> None:
        settings = hiding.values(self.settings)
        for name in system.OPTION_VARIABLES:
            if HIDDEN in hiding.values(system.defined_in(settings.get(name, ""))).values():
                settings[name] = HIDDEN
        safe = self._replace(options=hiding.values(self.options), settings=settings)
        store.replace(store.folder_of(number) / _FILE, json.dumps(safe._asdict()).encode())

    @classmethod
    def read(cls, number: int) -> Self | None:
        try:
            return cls(**json.loads((store.folder_of(number) / _FILE).read_bytes()))
        except (FileNotFoundError, ValueError):
            return None


def is_setting(variable: str) -> bool:
    return bool(_SETTINGS.fullmatch(variable))
