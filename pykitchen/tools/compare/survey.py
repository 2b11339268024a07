"""All the files and steps that a top-level file can run."""

import fnmatch
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pykitchen import repositories, storage
from pykitchen.core import system
from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.core.variables import REFERENCE, Variables, unresolved
from pykitchen.engine.call_tree import Use, Visit, walk
from pykitchen.engine.effects import at_run_time
from pykitchen.engine.execution import Run
from pykitchen.model.definitions import Definition, Job, Transformation
from pykitchen.model.library import Library, SubFile
from pykitchen.model.repository import Place
from pykitchen.tools.check import kettle_files
from pykitchen.tools.compare.request import Target


class Survey:
    def __init__(self, target: Target, assumed: Mapping[str, str]) -> None:
        """Raises `Unsupported` if pykitchen would refuse to run it."""
        self.library = Library()
        if target.repository:
            self.library = Library(repositories.open_repository(target.repository, target.user, target.password))
        self.definition = self._load(target)
        run = Run(self.library)
        for name, value in assumed.items():
            (stand_in,) = unresolved(at_run_time(name))
            run.variables |= {name: value, stand_in: value}
        top = walk(self.definition, run, target.parameters)
        if certain := [str(refusal) for refusal in top.all_refusals() if not refusal.only_after_failure]:
            raise Unsupported("\n".join(["pykitchen cannot run this:", *certain]))
        self.certain: list[Visit] = list(top.reached())
        self.visits = list(self.certain)
        """Also those of the files that fit a call whose name is known only at run time."""
        for visit in self.visits:
            for use in visit.uses:
                self.visits += self._guessed(use)

    @property
    def definitions(self) -> list[Definition]:
        """The top-level one first."""
        return list(dict.fromkeys(visit.definition for visit in self.visits))

    @property
    def uses(self) -> list[Use]:
        return [use for visit in self.visits for use in visit.uses]

    def _load(self, target: Target) -> Job | Transformation:
        kind: type[Job | Transformation] = Job if target.is_job else Transformation
        if target.repository:
            return self.library.load_named(kind, "", target.name)
        file = storage.locate(system.properties().expand(target.name), Path.cwd())
        if not isinstance(file, storage.LocalFile):
            raise KettleError(f"{file} is not a local file. Copy or unpack it to a folder, and compare that.")
        return self.library.load_as(kind, file)

    def _guessed(self, use: Use) -> list[Visit]:
        if not (use.settings and use.unfollowed):
            return []
        known = set(self.definitions)
        found: list[Visit] = []
        for reference in use.settings.find(SubFile):
            for place in self._fitting(reference) if unresolved(str(reference)) else ():
                with suppress(KettleError):
                    definition = self.library.load(*place)
                    if definition not in known:
                        run = Run(self.library, variables=Variables(use.variables))
                        found += walk(definition, run, use.variables).reached()
                        known |= {visit.definition for visit in found}
        return found

    def _fitting(self, reference: SubFile) -> list[Place]:
        suffix = reference.kind.suffix
        pattern = re.split(r"[/\\]", REFERENCE.sub("*", str(reference)))[-1].removesuffix(suffix) + suffix
        if repository := self.library.repository:
            listed = repository.listing("/", suffix, below=True)
            fitting = [each for each in listed if fnmatch.fnmatch(each.name + suffix, pattern)]
            places = [repository.named(f"{each.folder}/{each.name}", suffix) for each in fitting]
        else:
            places = [Place(storage.LocalFile(path)) for path in kettle_files(self._folders_for(reference))]
        return [place for place in places if fnmatch.fnmatch(place.file.name, pattern)]

    def _folders_for(self, reference: SubFile) -> list[Path]:
        """A name that begins with a variable is looked for beside and below the top-level file."""
        known, *_ = REFERENCE.split(str(reference))
        folder = storage.locate(known + "_").parent if known else self.definition.file.parent
        return [folder.path] if isinstance(folder, storage.LocalFile) and folder.is_folder() else []


def place_of(use: Use) -> str:
    kind = "entry" if isinstance(use.definition, Job) else "step"
    return f"{use.definition.file}, {kind} [{use.part.name}]"
