"""What the JVM and the start scripts give Kettle: system properties, `-D` options and `kettle.properties`."""

import locale
import os
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from pykitchen.core import properties_files
from pykitchen.core.environment import current
from pykitchen.core.environment import reload as reload
from pykitchen.core.environment import remembered as remembered
from pykitchen.core.errors import LoadError
from pykitchen.core.variables import Variables, is_true

KETTLE_VERSION = "9.3.0.0-81"
"""The release whose behaviour is followed."""

JAVA_OPTIONS = "PYKITCHEN_JAVA_OPTIONS"
"""In an adopted folder, the -D options that its scripts have ended up with."""
OPTION_VARIABLES = ("OPT", "PENTAHO_DI_JAVA_OPTIONS", JAVA_OPTIONS)

_VISIBLE_ENVIRONMENT = (
    "KETTLE_HOME",
    "KETTLE_REPOSITORY",
    "KETTLE_USER",
    "KETTLE_PASSWORD",
    "KETTLE_JNDI_ROOT",
    "KETTLE_PLUGIN_PACKAGES",
    "KETTLE_LOG_SIZE_LIMIT",
)
_OS_NAMES = {"linux": "Linux", "darwin": "Mac OS X", "win32": "Windows 10"}
_MARKS = {b"\xef\xbb\xbf": "utf-8-sig", b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}
_BAD_BYTE = re.compile("[\udc80-\udcff]")
"""As `surrogateescape` reads it. In a comment it does no harm."""
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")


def variable(name: str) -> str:
    """One of the operating system's, as it was when the run began."""
    return current().variables.get(name, "")


def working_folder() -> Path:
    """The process's, as it was when the run began."""
    return current().working_folder.absolute()


@remembered
def install_folder() -> Path:
    """Where relative paths start: the stand-in for Kettle's `data-integration` folder."""
    return (current().working_folder / variable("PYKITCHEN_INSTALL_DIR")).absolute()


def kettle_folder() -> Path:
    """The `.kettle` folder. It need not exist."""
    given = _java_options()
    home = variable("KETTLE_HOME") or given.get("KETTLE_HOME") or given.get("user.home") or _home()
    return current().working_folder / home / ".kettle"


def configuration_file(name: str) -> Path:
    """A file of the Kettle folder, unless the installation folder has its own."""
    own = install_folder() / name
    return own if own.is_file() else kettle_folder() / name


def read_properties(content: bytes | str, origin: object) -> dict[str, str]:
    """The entries of a Java properties file. Bytes are ISO-8859-1, as for Java, unless they start with a mark."""
    try:
        if isinstance(content, bytes):
            marked = (charset for mark, charset in _MARKS.items() if content[: len(mark)] == mark)
            content = content.decode(next(marked, "iso-8859-1"), "surrogateescape")
        entries = properties_files.entries(content)
    except UnicodeDecodeError as error:
        raise LoadError(f"{origin} starts with the mark of {error.encoding}, but is in another encoding") from None
    except ValueError as error:
        raise LoadError(f"{origin}: {error}. Write each backslash of a Windows path twice.") from None
    for key, value in entries.items():
        if _BAD_BYTE.search(key + value):
            raise LoadError(
                f"{origin} is read as UTF-8, but its entry {key!a} is in another encoding. Save it as UTF-8."
            )
    return entries


@remembered
def properties() -> Variables:
    """The variables that the run starts from."""
    if (inherited := current().inherited) is not None:
        return Variables(inherited)
    path = configuration_file("kettle.properties")
    stored = read_properties(path.read_bytes(), path) if path.is_file() else {}
    visible = {name: variable(name) for name in _VISIBLE_ENVIRONMENT if variable(name)}
    return Variables(_java_defaults() | stored | visible | _java_options())


def setting(name: str, default: str = "") -> str:
    """A switch of Kettle's, or one of ours (`PYKITCHEN_...`), which may also stand in the environment."""
    from_environment = variable(name) if name.startswith("PYKITCHEN_") else None
    return from_environment or properties().expand(properties().get(name, "")) or default


@remembered
def switch(name: str) -> bool:
    return is_true(setting(name))


def defined_in(java_options: str) -> dict[str, str]:
    """What its `-Dname=value` words set."""
    given = {}
    for word in _WORD.findall(java_options):
        unquoted = re.sub(r""""([^"]*)"|'([^']*)'""", r"\1\2", word)
        if unquoted.startswith("-D"):
            name, _, value = unquoted.removeprefix("-D").partition("=")
            given[name] = value
    return given


def _java_options() -> dict[str, str]:
    return defined_in(" ".join(map(variable, OPTION_VARIABLES))) | dict(current().options)


def _home() -> str:
    return os.path.expanduser("~")


def _java_defaults() -> dict[str, str]:
    language, country, charset = _system_locale()
    return {
        "file.encoding": charset,
        "file.separator": os.sep,
        "path.separator": os.pathsep,
        "line.separator": os.linesep,
        "java.io.tmpdir": _temporary_folder(),
        "os.name": _OS_NAMES.get(sys.platform, sys.platform),
        "user.country": country,
        "user.dir": str(install_folder()),
        "user.home": _home(),
        "user.language": language,
        "user.name": _user_name(),
    }


def _temporary_folder() -> str:
    """On Windows it ends in a backslash, as in Java."""
    return os.path.join(tempfile.gettempdir(), "") if os.name == "nt" else variable("TMPDIR") or "/tmp"


def _user_name() -> str:
    import getpass

    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "?"


def _system_locale() -> tuple[str, str, str]:
    """Language, country and charset. The C locale that cron gives counts as en_US and UTF-8."""
    if sys.platform == "win32":
        name = _windows_locale()
    else:
        name = variable("LC_ALL") or variable("LC_MESSAGES") or variable("LANG")
    found = re.match(r"([a-z]{2,3})(?:-[A-Z][a-z]{3})?[_-]([A-Z]{2}|\d{3})", name)
    language, country = found.groups() if found else ("en", "US")
    charset = locale.getencoding()
    return language, country, "UTF-8" if charset in ("ANSI_X3.4-1968", "US-ASCII") else charset


def _windows_locale() -> str:
    """That of the regional settings, such as `pt-BR` or `sr-Latn-RS`."""
    import ctypes

    name = ctypes.create_unicode_buffer(85)
    if sys.platform == "win32":
        ctypes.windll.kernel32.GetUserDefaultLocaleName(name, len(name))
    return name.value
