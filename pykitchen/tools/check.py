"""Tells what in a set of files will run, with the loading and refusal code of a run. Nothing is run or connected to."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from pykitchen import storage
from pykitchen.core.errors import KettleError, NotInstalled, Unsupported, describe
from pykitchen.core.variables import Variables, unresolved
from pykitchen.engine import common_tags, preflight
from pykitchen.engine.execution import Run
from pykitchen.engine.namespaces import at_top
from pykitchen.engine.plan import plan_of
from pykitchen.model.definitions import Definition, Job, Part, Transformation
from pykitchen.model.library import Library, SubFile
from pykitchen.model.tags import Tags
from pykitchen.tools import hints


class Kind(Enum):
    UNSUPPORTED = "unsupported"
    UNREADABLE = "unreadable"
    EXTRA = "not set up here"
    INVALID = "fails in Kettle too"
    MISSING_FILE = "missing sub-file"
    VARIABLE = "undefined variable"
    WINDOWS = "windows"
    CHARSET = "default charset"
    DIFFERENCE = "difference"
    UNKNOWN_TAG = "unknown tag"

    @property
    def blocks(self) -> bool:
        """Whether it keeps a file from being supported."""
        return self in (Kind.UNSUPPORTED, Kind.UNREADABLE)


class Problem(NamedTuple):
    kind: Kind
    part: str
    """The step or entry; empty for the file as a whole."""
    message: str

    @property
    def blocks(self) -> bool:
        return self.kind.blocks


@dataclass
class FileReport:
    path: Path
    problems: list[Problem] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)
    """The files that it is known to run."""
    tables_read: set[str] = field(default_factory=set)
    tables_written: set[str] = field(default_factory=set)
    defines: set[str] = field(default_factory=set)
    uses: dict[str, str] = field(default_factory=dict)
    """The variables that it neither declares nor finds in kettle.properties, each with a part that names it."""

    @property
    def supported(self) -> bool:
        return not any(problem.blocks for problem in self.problems)


def kettle_files(paths: Iterable[Path]) -> list[Path]:
    """The given files, and the jobs and transformations in the given folders."""
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise KettleError(f"No such file or directory: {path}")
        found += _kettle_files_in(path) if path.is_dir() else [path]
    return list(dict.fromkeys(found))


def _kettle_files_in(top: Path) -> list[Path]:
    walked = (Path(folder, name) for folder, _, names in os.walk(top) for name in names)
    return sorted(path for path in walked if path.suffix.lower() in (Job.suffix, Transformation.suffix))


def check(files: list[Path]) -> list[FileReport]:
    if len(files) < 200:
        reports = list(map(examine, files))
    else:
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor

        with ProcessPoolExecutor(min(os.cpu_count() or 1, 8), multiprocessing.get_context("spawn")) as pool:
            reports = list(pool.map(examine, files, chunksize=25))
    defined = {name for report in reports for name in report.defines}
    for report in reports:
        report.problems += [
            Problem(Kind.VARIABLE, part, f"${{{name}}} is set neither in these files nor in kettle.properties")
            for name, part in report.uses.items()
            if name not in defined
        ]
    return reports


def blockers(reports: Iterable[FileReport]) -> list[tuple[str, int]]:
    """Each reason for refusal, with the number of files that it holds up, the worst first."""
    counts: Counter[str] = Counter()
    for report in reports:
        reasons = set()
        for problem in report.problems:
            if problem.blocks:
                reasons.add("Cannot be read" if problem.kind == Kind.UNREADABLE else problem.message)
        counts.update(sorted(reasons))
    return counts.most_common()


def load(path: Path) -> tuple[Job | Transformation, Variables]:
    """A file, with the variables that it would start with if run by itself."""
    definition = Library().load(storage.LocalFile(path.absolute()))
    return definition, at_top(definition, Run().variables, {}).variables


def examine(path: Path) -> FileReport:
    report = FileReport(path)
    try:
        definition, variables = load(path)
    except KettleError as error:
        report.problems.append(Problem(Kind.UNREADABLE, "", str(error)))
        return report
    report.defines = {parameter.name for parameter in definition.parameters}
    for refused in preflight.file_refusals(definition, variables):
        kind = Kind.EXTRA if isinstance(refused, NotInstalled) else Kind.UNSUPPORTED
        report.problems.append(Problem(kind, "", str(refused)))
    for path_in_file in common_tags.unknown_in_file(definition):
        report.problems.append(Problem(Kind.UNKNOWN_TAG, "", f"<{path_in_file}> in a {definition.kind} is ignored"))
    report.problems += [Problem(Kind.DIFFERENCE, "", message) for message in hints.enterprise_options(definition)]
    for part in plan_of(definition).live:
        found = [*_loading(report, definition, part, variables), *_hints(report, definition, part, variables)]
        report.problems += [Problem(kind, part.name, message) for kind, message in dict.fromkeys(found)]
    return report


def _loading(
    report: FileReport, definition: Definition, part: Part, variables: Variables
) -> Iterator[tuple[Kind, str]]:
    try:
        settings = preflight.checked(definition, part, variables).settings
    except NotInstalled as error:
        yield Kind.EXTRA, str(error)
    except Unsupported as error:
        yield Kind.UNSUPPORTED, str(error)
    except KettleError as error:
        yield Kind.INVALID, describe(error)
    except Exception as error:  # one odd file must not end the check of the others
        yield Kind.UNSUPPORTED, f"Its settings cannot be loaded: {describe(error)}"
    else:
        yield from _calls(report, settings)


def _calls(report: FileReport, settings: Tags) -> Iterator[tuple[Kind, str]]:
    for reference in settings.find(SubFile):
        if unresolved(str(reference)):
            continue
        try:
            file, _ = Library().find(reference, reference.kind.suffix)
            if isinstance(file, storage.LocalFile) and not file.exists():
                raise KettleError(f"No such file: {file}")
            report.calls.append(str(file))
            if type(settings).against is not Tags.against:
                for refused in settings.against(Library().load_as(reference.kind, file)):
                    yield Kind.UNSUPPORTED, str(refused)
        except KettleError as error:
            yield Kind.MISSING_FILE, str(error)


def _hints(report: FileReport, definition: Definition, part: Part, variables: Variables) -> Iterator[tuple[Kind, str]]:
    texts = hints.texts(definition, part)
    effects = plan_of(definition)[part].as_written
    report.defines |= set(effects.sets_variables)
    for name in unresolved("\n".join(texts)):
        if name not in variables and not name.startswith("Internal."):
            report.uses.setdefault(name, part.name)
    read, written = hints.tables(effects)
    report.tables_read |= read
    report.tables_written |= written
    yield from ((Kind.WINDOWS, message) for message in hints.windows_needs(effects, texts, variables))
    if effects.default_charset:
        yield Kind.CHARSET, "No encoding is set, so the system's is used. Set -Dfile.encoding to the old server's."
    if effects.difference:
        yield Kind.DIFFERENCE, effects.difference
    for path in common_tags.unknown_in_part(definition, part):
        yield Kind.UNKNOWN_TAG, f"<{path}> in {part.type} is ignored"
