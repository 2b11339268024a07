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
from pykitchen.model.definitions import Definition, Job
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
        for file in batch:
            if (work / f"stored-{file.name}").exists():
                library = Library(DatabaseRepository("etl", "admin", "admin", Store.at(connection)))
                yield file, library.load_at(f"/{file.name}")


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
        options = {each.code: each.value for each in connection.attributes if each.value}
        found[connection.name] = (*connection.identity[:7], connection.access, options)
    return found


def _kind(key: tuple[str, str, str]) -> str:
    type_id, _, setting = key
    return f"{type_id} " + "/".join(part.partition(" ")[0] for part in setting.split("/"))


def compare(files: Path, work: Path) -> None:
    counts: Counter[str] = Counter()
    findings: dict[tuple[str, str], list[str]] = {}
    for file, ours in from_repositories(files, work):
        kettles = Library().load(LocalFile(work / f"stored-{file.name}"))
        written, stored, read = facts(Library().load(LocalFile(file))), facts(kettles), facts(ours)
        verdicts = set()
        for key in {**written, **read}:
            counts["settings"] += 1
            if read.get(key) != written.get(key):
                verdict = "changed by Kettle" if read.get(key) == stored.get(key) else "differs"
            else:
                verdict = "equal" if read.get(key) == stored.get(key) else "equal, but not for Kettle"
            counts[f"settings {verdict}"] += 1
            verdicts.add(verdict)
            if verdict != "equal":
                example = (
                    f"{file.name} file={written.get(key)!r:.70} kettle={stored.get(key)!r:.70} we={read.get(key)!r:.70}"
                )
                findings.setdefault((verdict, _kind(key)), []).append(example)
        for name, connection in _connections(kettles).items():
            counts["connections"] += 1
            if _connections(ours).get(name) != connection:
                findings.setdefault(("differs", "connection"), []).append(f"{file.name} {name}")
        for part in plan_of(ours).live:
            for path in common_tags.unknown_in_part(ours, part):
                findings.setdefault(("unknown", f"{part.type} {path}"), []).append(file.name)
        for path in common_tags.unknown_in_file(ours):
            findings.setdefault(("unknown", path), []).append(file.name)
        counts["files"] += 1
        counts["files that differ"] += "differs" in verdicts
    for (verdict, kind), examples in sorted(findings.items()):
        print(f"{verdict}: {kind} ({len(examples)}) {examples[0]}")
    print(dict(counts))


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
