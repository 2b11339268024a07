"""Jobs and transformations as their files define them."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.core.variables import Variables
from pykitchen.model.connection import Connection
from pykitchen.model.repository import StoredObject
from pykitchen.model.xml import Node
from pykitchen.storage import File

_LOG_DEFAULTS = [
    f"KETTLE_{table}_LOG_DB"
    for table in ("TRANS", "JOB", "STEP", "JOBENTRY", "CHANNEL", "TRANS_PERFORMANCE", "METRICS")
]


_OLD_COUNTER_TAGS = {
    "input": "input",
    "output": "output",
    "read": "read",
    "written": "write",
    "updated": "update",
    "rejected": "rejected",
}


class Parameter(NamedTuple):
    name: str
    default: str
    description: str


@dataclass(frozen=True, eq=False)
class Definition:
    file: File
    root: Node
    shared_connections: tuple[Node, ...] = ()
    repository_folder: str | None = None
    """Set for a file that was loaded from a repository."""

    kind: ClassVar[str]
    suffix: ClassVar[str]

    @property
    def header(self) -> Node:
        return self.root

    @cached_property
    def name(self) -> str:
        return self.header.get("name") or self.file.name.removesuffix(self.suffix)

    @cached_property
    def parameters(self) -> list[Parameter]:
        nodes = self.header.all("parameters/parameter")
        return [Parameter(node.get("name"), node.get("default_value"), node.get("description")) for node in nodes]

    def connection(self, name: str, variables: Variables) -> Connection:
        """A shared connection replaces the file's own of the same name."""
        wanted = variables.expand(name).lower()
        for node in (*self.shared_connections, *self.root.all("connection")):
            if node.get("name").lower() in (name.lower(), wanted):
                return Connection.load(node, variables)
        raise KettleError(f"The connection [{name}] is defined neither in {self.file} nor in shared.xml")

    def may_have_log_tables(self, variables: Variables) -> bool:
        """A quick look, which spares other files the import of `log_tables`."""
        return self._names_log_connection or any(map(variables.get, _LOG_DEFAULTS))

    @cached_property
    def _names_log_connection(self) -> bool:
        header = self.header
        if header.get("log/connection") or header.get("logconnection"):
            return True
        nodes = (*header.children, *header.first("log").children)
        return any(node.get("connection") for node in nodes if node.tag.endswith("-log-table"))

    @cached_property
    def internal_variables(self) -> dict[str, str]:
        """Those that tell its name and place."""
        folder = self.repository_folder or self.file.parent.url.removesuffix("/")
        own = f"Internal.{self.kind.title()}"
        return {
            f"{own}.Name": self.name,
            f"{own}.Filename.Name": "" if isinstance(self.file, StoredObject) else self.file.name,
            f"{own}.Filename.Directory": folder,
            f"{own}.Repository.Directory": self.repository_folder or self.header.get("directory") or "/",
            "Internal.Entry.Current.Directory": folder,
        }


@dataclass(frozen=True, eq=False)
class Part:
    """A step, or one drawing of a job entry."""

    name: str
    type: str
    node: Node

    @classmethod
    def of(cls, node: Node) -> "Part":
        return cls(node.get("name"), node.get("type").strip(), node)

    @cached_property
    def drawing(self) -> str:
        """Tells apart the places at which one entry is drawn."""
        return self.node.get("nr") or "0"

    @cached_property
    def distributes(self) -> bool:
        """Whether a step deals its rows to the next steps in turn, rather than copying them to all."""
        return self.node.flag("distribute", True)

    @cached_property
    def copies(self) -> str:
        """How many a step has, as it is written."""
        return self.node.get("copies")

    @cached_property
    def is_partitioned(self) -> bool:
        return self.node.get("partitioning/method").lower() not in ("", "none")


class Hop(NamedTuple):
    source: Part
    target: Part


@dataclass(frozen=True, eq=False)
class Transformation(Definition):
    kind = "transformation"
    suffix = ".ktr"

    @cached_property
    def header(self) -> Node:
        return self.root.first("info")

    def connection(self, name: str, variables: Variables) -> Connection:
        """In Kettle, each partition of a step has its own database of a clustered connection."""
        found = super().connection(name, variables)
        if not found.flag("IS_CLUSTERED"):
            return found
        for step in self.steps:
            if step.is_partitioned and step.node.get("connection").lower() == name.lower():
                raise Unsupported(
                    f"A database for each partition of the step [{step.name}] (IS_CLUSTERED in the connection "
                    f"[{found.name}]) is not supported"
                )
        return found

    @cached_property
    def all_steps(self) -> dict[str, Part]:
        """By their names in lower case."""
        return {node.get("name").lower(): Part.of(node) for node in self.root.all("step")}

    @cached_property
    def hops(self) -> list[Hop]:
        """The enabled hops, in the order in which rows are dealt."""
        hops = []
        for node in self._hop_nodes:
            source = self.all_steps.get(node.get("from").lower())
            target = self.all_steps.get(node.get("to").lower())
            if source and target and node.flag("enabled", True):
                hops.append(Hop(source, target))
        return list(dict.fromkeys(hops))

    @cached_property
    def steps(self) -> list[Part]:
        """The steps that run: those on an enabled hop, and the drawn ones without any hop."""
        linked = {step for hop in self.hops for step in hop}
        named = {node.get(end).lower() for node in self._hop_nodes for end in ("from", "to")}
        return [
            step
            for name, step in self.all_steps.items()
            if step in linked or (name not in named and step.node.flag("GUI/draw", True))
        ]

    @cached_property
    def counted_steps(self) -> dict[str, str]:
        """For each counter of the result, the step that the log settings take it from, if any."""
        fields = self.header.all("log/trans-log-table/field")
        named = {field.get("id").lower(): field.get("subject") for field in fields}
        counted = {}
        for counter, old_tag in _OLD_COUNTER_TAGS.items():
            if step := named.get(f"lines_{counter}") or self.header.get(f"log/{old_tag}"):
                counted[counter] = step
        return counted

    def error_handling(self, step: Part) -> Node | None:
        """The step's error handling, if it is on and has a hop."""
        return self._error_handlings.get(step.name.lower())

    @cached_property
    def _error_handlings(self) -> dict[str, Node]:
        hops = {(source.name.lower(), target.name.lower()) for source, target in self.hops}
        handlings = {}
        for node in self.root.all("step_error_handling/error"):
            source = node.get("source_step").lower()
            target = node.get("target_step").lower()
            if node.flag("is_enabled") and (source, target) in hops:
                handlings[source] = node
        return handlings

    @property
    def _hop_nodes(self) -> list[Node]:
        return self.root.all("order/hop")


class JobHop(NamedTuple):
    target: Part
    when: bool | None
    """The result that it follows; None for any."""


@dataclass(frozen=True, eq=False)
class Job(Definition):
    kind = "job"
    suffix = ".kjb"

    @cached_property
    def entries(self) -> dict[tuple[str, str], Part]:
        """By name in lower case and by drawing."""
        entries = map(Part.of, self.root.all("entries/entry"))
        return {(entry.name.lower(), entry.drawing): entry for entry in entries}

    @cached_property
    def start(self) -> Part | None:
        for entry in self.entries.values():
            if entry.type == "SPECIAL" and entry.node.flag("start"):
                return entry
        return None

    @cached_property
    def hops(self) -> dict[Part, list[JobHop]]:
        """The enabled hops that leave each entry, in the order in which they are followed."""
        hops: dict[Part, list[JobHop]] = {entry: [] for entry in self.entries.values()}
        for node in self.root.all("hops/hop"):
            source = self._end_of(node, "from")
            target = self._end_of(node, "to")
            if source and target and node.flag("enabled", True):
                when = None if node.flag("unconditional") else node.flag("evaluation", True)
                hops[source].append(JobHop(target, when))
        return hops

    def _end_of(self, hop: Node, end: str) -> Part | None:
        drawing = hop.get(f"{end}_nr") or "0"
        return self.entries.get((hop.get(end).lower(), drawing))
