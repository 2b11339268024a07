"""Has Kettle save files into repositories, and compares what pykitchen reads from there with the files.

    python -m benchmarks.repository.round_trip record FILES WORK JAVA   # JAVA has Kettle's class path
    python -m benchmarks.repository.round_trip compare FILES WORK
    python -m benchmarks.repository.round_trip reopen FILES WORK JAVA   # does Kettle read our files alike?

Kettle only loads and saves, but run it without a network if the files are strangers'.
"""

import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pykitchen.core.errors import KettleError
from pykitchen.core.variables import Variables
from pykitchen.engine import common_tags, partitioning
from pykitchen.engine.error_hop import ErrorHandling
from pykitchen.engine.plan import plan_of
from pykitchen.model import log_tables, xml
from pykitchen.model.connection import Connection
from pykitchen.model.definitions import Definition, Job, Transformation
from pykitchen.model.library import Library
from pykitchen.model.tags import ConnectionName, Tags, declared
from pykitchen.repositories.database import DatabaseRepository
from pykitchen.repositories.store import Store
from pykitchen.storage import LocalFile

BATCH = 25
"""Files to a repository. Kettle reads all its connections for each load."""

Facts = dict[tuple[str, str, str], object]
"""By type, owner and setting."""


def kettle(java: str, commands: Iterable[Iterable[object]]) -> None:
    lines = "".join("\t".join(map(str, words)) + "\n" for words in commands)
    subprocess.run([java, Path(__file__).with_name("Store.java")], input=lines.encode(), check=True)


def batches(files: Path, work: Path) -> Iterator[tuple[Path, list[Path]]]:
    every = sorted(files.glob("*.k[tj][rb]"))
    for start in range(0, len(every), BATCH):
        yield work / f"{start}.db", every[start : start + BATCH]


def recording(files: Path, work: Path) -> Iterator[tuple[object, ...]]:
    yield "create", "SQLITE", "", work / "empty.db", -1, "", ""
    for database, batch in batches(files, work):
        yield "copy", work / "empty.db", database
        yield "open", "SQLITE", "", database, -1, "", ""
        yield from (("save", file, file.name) for file in batch)
        yield from (("load", file.name, work / f"stored-{file.name}") for file in batch)


def from_repositories(files: Path, work: Path) -> Iterator[tuple[Path, Definition]]:
    """Each file that Kettle could save and load again, and what we read for it."""
    for database, batch in batches(files, work):
        connection = Connection.load(xml.branch("", type="SQLITE", database=str(database)), Variables())
        loaded = {file.name: file for file in batch if (work / f"stored-{file.name}").exists()}
        for kind in (Job, Transformation) if loaded else ():
            repository = DatabaseRepository("etl", "admin", "admin", Store.at(connection))
            for path, content in repository.contents("/", kind.suffix):
                if file := loaded.get(path.removeprefix("/") + kind.suffix):
                    yield file, kind(LocalFile(file), content.root, content.connections)


def facts(definition: Definition) -> Facts:
    """All that a run takes from a file."""
    found: Facts = {(definition.kind, "", name): value for name, value in _header(definition)}
    parts = definition.entries if isinstance(definition, Job) else definition.all_steps
    for key, part in parts.items():
        found["any", str(key), "way"] = (part.distributes, part.copies or "1", part.node.flag("parallel"))
        try:
            settings = plan_of(definition)[part].load(Variables(), provisional=True).settings
        except KettleError as error:
            found[part.type, str(key), "refused"] = str(error)
            continue
        found |= {(part.type, str(key), path): value for path, value in _flat(settings, "")}
        found["any", str(key), "partitioning"] = dict(_flat(partitioning.Settings.load(part.node, Variables()), ""))
    return found


def _header(definition: Any) -> Iterator[tuple[str, object]]:
    yield "parameters", sorted(definition.parameters)
    yield "log tables", log_tables.log_tables(definition, Variables())
    if isinstance(definition, Job):
        yield "batch id", definition.root.flag("pass_batchid")
        for entry, hops in definition.hops.items():
            yield f"hops {entry.name}", [(hop.target.name, hop.when) for hop in hops]
        return
    yield "hops", [(source.name, target.name) for source, target in definition.hops]
    yield "steps", sorted(step.name for step in definition.steps)
    yield "counted", definition.counted_steps
    yield "unique", definition.header.flag("unique_connections")
    yield "rowset", definition.header.get("size_rowset")
    dates = (*log_tables.latest_date(definition), *log_tables.dependencies(definition))
    yield "dates", [(node.get("table"), node.get("field")) for node in dates]
    for step in definition.steps:
        if handling := definition.error_handling(step):
            yield f"errors {step.name}", dict(_flat(ErrorHandling.load(handling, Variables(), provisional=True), ""))


def _flat(value: object, path: str) -> Iterator[tuple[str, object]]:
    if isinstance(value, Tags):
        for setting in declared(type(value)):
            yield from _flat(getattr(value, setting.name), f"{path}/{setting.tag.path.partition('|')[0]}")
    elif isinstance(value, xml.Node):
        numbered = [child for child in value.children if child.tag.rstrip("0123456789") in ("argument", "step")]
        yield path, [child.text for child in numbered]
    elif isinstance(value, tuple):
        for place, item in enumerate(value):
            yield from _flat(item, f"{path} {place}")
    elif isinstance(value, str):
        text = str.__str__(value).replace("\r\n", "\n")
        yield path, text.lower() if isinstance(value, ConnectionName) else text
    else:
        yield path, value


def _connections(definition: Definition) -> dict[str, object]:
    found = {}
    for node in (*definition.shared_connections, *definition.root.all("connection")):
        connection = Connection.load(node, Variables())
        options = {each.code: each.value.replace("\r\n", "\n") for each in connection.attributes if each.value}
        found[connection.name] = (*connection.identity[:7], connection.access, options)
    return found


def _kind(key: tuple[str, str, str]) -> str:
    type_id, _, setting = key
    return f"{type_id} " + "/".join(part.partition(" ")[0] for part in setting.split("/"))


def _verdict(written: object, kettles: object, ours: object) -> str:
    if ours == written:
        return "equal" if ours == kettles else "equal, though Kettle changes it"
    return "changed as by Kettle" if ours == kettles else "differs"


class Comparison:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.examples: dict[tuple[str, str], list[str]] = {}
        self._connections_seen: tuple[xml.Node, ...] = ()

    def add(self, file: Path, kettles: Definition, ours: Definition) -> None:
        sides = [facts(Library().load(LocalFile(file))), facts(kettles), facts(ours)]
        verdicts = set()
        for key in {**sides[0], **sides[2]}:
            values = [side.get(key) for side in sides]
            verdict = _verdict(*values)
            self._note(verdict, _kind(key), file, *values)
            verdicts.add(verdict)
        self.counts["files"] += 1
        self.counts["files that differ"] += "differs" in verdicts
        self._add_unknown(file, ours)
        if ours.shared_connections is not self._connections_seen:
            self._connections_seen = ours.shared_connections
            own = _connections(ours)
            for name, connection in _connections(kettles).items():
                verdict = "connections equal" if own.get(name) == connection else "connections that differ"
                self._note(verdict, "", file, name)

    def _add_unknown(self, file: Path, ours: Definition) -> None:
        for part in plan_of(ours).live:
            for path in common_tags.unknown_in_part(ours, part):
                self._note("unknown", f"{part.type} {path}", file)
        for path in common_tags.unknown_in_file(ours):
            self._note("unknown", path, file)

    def _note(self, verdict: str, kind: str, file: Path, *values: object) -> None:
        self.counts[verdict] += 1
        if not verdict.endswith("equal"):
            shown = " | ".join(f"{value!r:.70}" for value in values)
            self.examples.setdefault((verdict, kind), []).append(f"{file.name} {shown}")


def compare(files: Path, work: Path) -> None:
    """An example shows the file's value, Kettle's after the round trip, and ours."""
    comparison = Comparison()
    for file, ours in from_repositories(files, work):
        comparison.add(file, Library().load(LocalFile(work / f"stored-{file.name}")), ours)
    for (verdict, kind), examples in sorted(comparison.examples.items()):
        print(f"{verdict}: {kind} ({len(examples)}) {examples[0]}")
    print(dict(comparison.counts))


def reopen(files: Path, work: Path, java: str) -> None:
    """Kettle must make the same of the files that `pykitchen import` writes as of the repository."""
    names = []
    for file, ours in from_repositories(files, work):
        root = ours.root._replace(children=(*ours.root.children, *ours.shared_connections))
        (work / f"ours-{file.name}").write_bytes(xml.serialized(root))
        names.append(file.name)
    kettle(java, (("read", work / f"ours-{name}", work / f"reopened-{name}") for name in names))
    findings: Counter[str] = Counter()
    for name in names:
        if not (work / f"reopened-{name}").exists():
            findings["not opened"] += 1
            continue
        stored, reopened = (
            facts(Library().load(LocalFile(work / f"{side}-{name}"))) for side in ("stored", "reopened")
        )
        kinds = {_kind(key) for key in {**stored, **reopened} if stored.get(key) != reopened.get(key)}
        findings.update(kinds)
        findings["files that differ" if kinds else "files that are equal"] += 1
    for finding, count in findings.most_common():
        print(count, finding)


if __name__ == "__main__":
    command, files_folder, work_folder, *rest = sys.argv[1:]
    folders = Path(files_folder).absolute(), Path(work_folder).absolute()
    if command == "record":
        folders[1].mkdir(parents=True)
        kettle(rest[0], recording(*folders))
    elif command == "reopen":
        reopen(*folders, rest[0])
    else:
        compare(*folders)
