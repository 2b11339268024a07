"""Tells what in a set of files will run, with the loading and refusal code of a run. Nothing is run or connected to."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pykitchen import repositories, storage
from pykitchen.core import environment, machine
from pykitchen.core.errors import KettleError, NotInstalled, Unsupported
from pykitchen.core.variables import Variables, unresolved
from pykitchen.db.errors import UnknownJndiName
from pykitchen.engine import common_tags
from pykitchen.engine.call_tree import UnknownName, Use, Visit, walk
from pykitchen.engine.execution import Run
from pykitchen.engine.namespaces import at_top
from pykitchen.engine.plan import plan_of
from pykitchen.model.definitions import Job, Transformation
from pykitchen.repositories import Address, Source
from pykitchen.tools import hints
from pykitchen.tools.verdicts import Judgement, Reason, Verdict, judge

_FILES_AT_ONCE = 100
"""They share what is parsed, which bounds the memory."""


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


class Call(NamedTuple):
    after_failure: bool
    branch: "Branch"


class Branch(NamedTuple):
    """A file in a call tree, judged with all below it."""

    file: str
    judgement: Judgement
    calls: Sequence[Call] = ()


@dataclass
class FileReport:
    path: Source
    """As the user gave it."""
    file: str
    """Without links, as the call trees name it."""
    tree: Branch
    """If it were run by itself."""
    problems: list[Problem] = field(default_factory=list)
    """Its own."""
    reaches: set[str] = field(default_factory=set)
    """The other files of its tree."""
    tables_read: set[str] = field(default_factory=set)
    tables_written: set[str] = field(default_factory=set)
    defines: set[str] = field(default_factory=set)
    uses: dict[str, str] = field(default_factory=dict)
    """The variables that it neither declares nor finds in kettle.properties, each with a part that names it."""

    @property
    def judgement(self) -> Judgement:
        return self.tree.judgement

    @property
    def is_job(self) -> bool:
        return self.path.suffix.lower() != Transformation.suffix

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


def kettle_objects(sources: Iterable[Source]) -> list[Source]:
    """As `kettle_files`, in repositories too."""
    found: list[Source] = []
    for source in sources:
        found += source.objects() if isinstance(source, Address) else kettle_files([source])
    return list(dict.fromkeys(found))


def _kettle_files_in(top: Path) -> list[Path]:
    walked = (Path(folder, name) for folder, _, names in os.walk(top) for name in names)
    return sorted(path for path in walked if path.suffix.lower() in (Job.suffix, Transformation.suffix))


def check(files: list[Source], parameters: Mapping[str, str] = {}) -> list[FileReport]:
    if len(files) <= 2 * _FILES_AT_ONCE:
        reports = _examined(files, parameters)
    else:
        reports = _examined_side_by_side(files, parameters)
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


def load(path: Source) -> tuple[Job | Transformation, Variables]:
    """A file, with the variables that it would start with if run by itself."""
    definition, _ = _loaded(path, Run())
    return definition, at_top(definition, Run().variables, {}).variables


def examine(path: Source) -> FileReport:
    """One file by itself."""
    return _report(path, Run(), {})


def top_level(reports: Sequence[FileReport], named: Collection[Source] = ()) -> list[FileReport]:
    """Those that no other file calls, and those that the user has named. Of files that call each other, the first."""
    callers: dict[str, list[FileReport]] = {}
    for report in reports:
        for file in report.reaches:
            callers.setdefault(file, []).append(report)
    places = {report.file: place for place, report in enumerate(reports)}

    def is_top(report: FileReport) -> bool:
        own = callers.get(report.file, ())
        return all(caller.file in report.reaches and places[caller.file] >= places[report.file] for caller in own)

    return [report for report in reports if report.path in named or is_top(report)]


def tree_of(path: Source, run: Run, parameters: Mapping[str, str]) -> Visit:
    return walk(*_loaded(path, run), parameters)


def _loaded(path: Source, run: Run) -> tuple[Job | Transformation, Run]:
    """With the run that finds what it calls."""
    if isinstance(path, Address):
        definition, library = repositories.load(str(path))
        return definition, Run(library)
    return run.library.load(storage.LocalFile(path.absolute())), run


def _examined_side_by_side(files: list[Source], parameters: Mapping[str, str]) -> list[FileReport]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    ours = environment.current()
    work = partial(_examined_in, dict(ours.variables), dict(ours.options), dict(parameters))
    shares = [files[start : start + _FILES_AT_ONCE] for start in range(0, len(files), _FILES_AT_ONCE)]
    with ProcessPoolExecutor(min(machine.cores(), 8), multiprocessing.get_context("spawn")) as pool:
        return [report for share in pool.map(work, shares) for report in share]


def _examined_in(
    variables: dict[str, str], options: dict[str, str], parameters: dict[str, str], files: list[Source]
) -> list[FileReport]:
    with environment.Environment.of_process(variables, options).entered():
        return _examined(files, parameters)


def _examined(files: list[Source], parameters: Mapping[str, str]) -> list[FileReport]:
    run = Run()
    return [_report(path, run, parameters) for path in files]


def _report(path: Source, run: Run, parameters: Mapping[str, str]) -> FileReport:
    file = str(path) if isinstance(path, Address) else _identity(storage.LocalFile(path.absolute()))
    try:
        top = tree_of(path, run, parameters)
    except KettleError as error:
        judgement = Judgement([Reason(Verdict.REFUSED, str(path), "", str(error))])
        return FileReport(path, file, Branch(file, judgement), [Problem(Kind.UNREADABLE, "", str(error))])
    file = _identity(top.definition.file)
    report = FileReport(path, file, _branch(top, {}), list(_of_whole_file(top)))
    report.reaches = {_identity(visit.definition.file) for visit in top.reached()} - {file}
    report.defines = {parameter.name for parameter in top.definition.parameters}
    for use in top.uses:
        found = [*_loading(use), *_hints(report, use)]
        report.problems += [Problem(kind, use.part.name, message) for kind, message in dict.fromkeys(found)]
    return report


def _identity(file: storage.File) -> str:
    return os.path.realpath(file.path) if isinstance(file, storage.LocalFile) else str(file)


def _branch(visit: Visit, known: dict[Visit, Branch]) -> Branch:
    if visit not in known:
        calls = [Call(use.after_failure, _branch(called, known)) for use in visit.uses for called in use.calls]
        known[visit] = Branch(_identity(visit.definition.file), judge(visit), calls)
    return known[visit]


def _of_whole_file(visit: Visit) -> Iterator[Problem]:
    definition = visit.definition
    for refusal in visit.refusals:
        yield Problem(_kind_of(refusal), "", str(refusal))
    for path in common_tags.unknown_in_file(definition):
        yield Problem(Kind.UNKNOWN_TAG, "", f"<{path}> in a {definition.kind} is ignored")
    for message in hints.enterprise_options(definition):
        yield Problem(Kind.DIFFERENCE, "", message)


def _kind_of(refusal: Unsupported) -> Kind:
    return Kind.EXTRA if isinstance(refusal, NotInstalled) else Kind.UNSUPPORTED


def _loading(use: Use) -> Iterator[tuple[Kind, str]]:
    yield from ((_kind_of(refusal), str(refusal)) for refusal in use.refusals)
    if use.fault:
        yield Kind.EXTRA if isinstance(use.fault, UnknownJndiName) else Kind.INVALID, str(use.fault)
    yield from ((Kind.MISSING_FILE, str(why)) for why in use.unfollowed if not isinstance(why, UnknownName))


def _hints(report: FileReport, use: Use) -> Iterator[tuple[Kind, str]]:
    texts = hints.texts(use.definition, use.part)
    effects = use.declared if use.settings else plan_of(use.definition)[use.part].as_written
    report.defines |= {*effects.sets_variables, *(each.name for each in use.assigned)}
    for name in unresolved("\n".join(texts)):
        if name not in use.variables and not name.startswith("Internal."):
            report.uses.setdefault(name, use.part.name)
    read, written = hints.tables(effects)
    report.tables_read |= read
    report.tables_written |= written
    yield from ((Kind.WINDOWS, message) for message in hints.windows_needs(effects, texts, use.variables))
    if effects.default_charset:
        yield Kind.CHARSET, "No encoding is set, so the system's is used. Set -Dfile.encoding to the old server's."
    if effects.difference:
        yield Kind.DIFFERENCE, effects.difference
    for path in common_tags.unknown_in_part(use.definition, use.part):
        yield Kind.UNKNOWN_TAG, f"<{path}> in {use.part.type} is ignored"
