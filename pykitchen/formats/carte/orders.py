"""What a server is asked to run, and its form as a job's or transformation's execution configuration."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lxml import etree

from pykitchen.core.errors import LoadError
from pykitchen.core.log import Level
from pykitchen.formats.carte.documents import Element, checked, element, leaf
from pykitchen.model import xml
from pykitchen.model.passwords import decrypt, encrypt

CALLER = "Internal.Carte.Run"
"""A variable with the id of a run on our server. It comes back in what that run posts and waits for."""
IN_ARCHIVE = "__job_execution_configuration__.xml"
"""The name of the configuration in an export, of a transformation too."""


@dataclass(frozen=True)
class RepositoryLogin:
    name: str
    user: str = ""
    password: str = field(default="", repr=False)


@dataclass(frozen=True)
class LogFile:
    name: str
    appends: bool
    makes_folder: bool


@dataclass(frozen=True)
class Order:
    kind: str
    """`job` or `transformation`."""
    file: str = ""
    """A name or URL. With a repository, and unless it was uploaded, a path in that."""
    repository: RepositoryLogin | None = None
    parameters: dict[str, str] = field(default_factory=dict, repr=False)
    variables: dict[str, str] = field(default_factory=dict, repr=False)
    arguments: tuple[str | None, ...] = ()
    level: Level = Level.Basic
    safe_mode: bool = False
    previous: bytes = b""
    """The previous result, as XML."""
    first_entry: tuple[str, str] | None = None
    """Where a job begins, if not at Start: an entry's name and drawing."""
    batch_id: int | None = None
    """That of the calling job."""
    log_file: LogFile | None = None
    upload: str = ""
    """The name of the folder that its files were posted to."""
    stands_alone: bool = False
    """It was posted without the files that it calls."""


def tag_of(kind: str) -> str:
    return f"{kind}_execution_configuration"


def read(kind: str, node: xml.Node) -> Order:
    """As in Carte, a blank parameter or an empty variable counts as not given."""
    if node.flag("exec_cluster"):
        raise LoadError("A transformation cannot be spread over Kettle's own cluster (<exec_cluster>)")
    batch_id = node.get("passedBatchId").strip()
    if batch_id and not batch_id.removeprefix("-").isdecimal():
        raise LoadError(f"<passedBatchId> is [{batch_id}], which is not a number")
    first_entry = node.get("start_copy_name"), node.get("start_copy_nr") or "0"
    log_file = LogFile(node.get("log_filename"), node.flag("log_file_append"), node.flag("create_parent_folder"))
    previous = node.first("result")
    return Order(
        kind,
        repository=_login(node.first("repository")),
        parameters={name: value for name, value in _pairs(node, "parameter").items() if value.strip()},
        variables={name: value for name, value in _pairs(node, "variable").items() if value},
        arguments=_in_order(_pairs(node, "argument")),
        level=Level.named(node.get("log_level")),
        safe_mode=node.flag("safe_mode"),
        previous=xml.serialized(previous) if previous.children else b"",
        first_entry=first_entry if node.get("start_copy_name") else None,
        batch_id=int(batch_id) if batch_id else None,
        log_file=log_file if node.flag("log_file") and log_file.name else None,
    )


def written(order: Order) -> Element:
    arguments = {f"Argument {number}": value or "" for number, value in enumerate(order.arguments, start=1)}
    made = element(
        tag_of(order.kind),
        {"exec_local": True, "log_level": order.level.name, "safe_mode": order.safe_mode, "clear_log": True},
        _listed("parameter", order.parameters),
        _listed("variable", order.variables),
        _listed("argument", arguments),
    )
    if order.batch_id is not None:
        made.append(leaf("passedBatchId", order.batch_id))
    if order.previous:
        made.append(etree.fromstring(order.previous))
    if login := order.repository:
        made.append(
            element("repository", {"name": login.name, "login": login.user, "password": encrypt(login.password)})
        )
    return made


def _pairs(node: xml.Node, tag: str) -> dict[str, str]:
    return {each.get("name"): each.get("value") for each in node.all(f"{tag}s/{tag}") if each.get("name")}


def _listed(tag: str, values: Mapping[str, str]) -> Element:
    listed = element(f"{tag}s")
    for name, value in values.items():
        listed.append(element(tag, {"name": name, "value": checked(value, f"The {tag} [{name}]")}))
    return listed


def _in_order(arguments: Mapping[str, str]) -> tuple[str | None, ...]:
    """Their names end in their positions: `arg 1` from Kettle's entries, `Argument 1` from its editor."""
    names = sorted(arguments, key=lambda name: (len(name), name))
    return tuple(arguments[name] or None for name in names)


def _login(node: xml.Node) -> RepositoryLogin | None:
    if not node.get("name"):
        return None
    return RepositoryLogin(node.get("name"), node.get("login"), decrypt(node.get("password")))
