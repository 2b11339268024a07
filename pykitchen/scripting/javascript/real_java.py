"""Checks, without starting it, that the JVM can give a script what the runtime lacks."""

import re
from collections.abc import Sequence

from pykitchen.core.errors import Unsupported
from pykitchen.jvm import installation, jars
from pykitchen.scripting.jvm import stand_ins

_OF_KETTLE = re.compile(
    r"(?:pykitchen|org\.pentaho\.(?:di|ui)|be\.ibridge|org\.mozilla\.javascript|org\.eclipse\.swt)\."
)
_STOOD_IN_FOR = re.compile(
    r"(?:org\.pentaho\.di\.core\.(?:database\.Database|vfs\.KettleVFS|xml\.XMLHandler)|pykitchen\.DatabaseMeta)(?:\.(\w+))?"
)
_OF_PROCESS = ("java.lang.System.exit", "java.util.Locale.setDefault")
"""They would change every run in the process, and none of this run's other steps."""


def require(names: Sequence[str]) -> None:
    if refused := [name.removeprefix("pykitchen.") for name in names if _is_refused(name)]:
        raise Unsupported(f"The script uses Java that is not available: {', '.join(refused)}")
    if lacking := [name for name in names if not _is_installed(name)]:
        raise jars.lacking("The script", lacking)
    installation.require(f"A script that uses {names[0].removeprefix('pykitchen.')}")


def _is_refused(name: str) -> bool:
    if stand_in := _STOOD_IN_FOR.fullmatch(name):
        return stand_in[1] is not None and stand_in[1] not in stand_ins.names()[1]
    return name in _OF_PROCESS or bool(_OF_KETTLE.match(name))


def _is_installed(name: str) -> bool:
    """The name is that of a class, of a member of one, or of a package and then ends in `.*`."""
    if _STOOD_IN_FOR.fullmatch(name) or installation.is_of_jdk(name):
        return True
    if name.endswith(".*"):
        return name.removesuffix(".*") in jars.packages()
    return name in jars.classes() or name.rpartition(".")[0] in jars.classes()
