"""Get repository names: the jobs and transformations of the repository that the run was started from."""

import posixpath
from collections.abc import Iterator
from enum import Enum
from itertools import zip_longest

from pykitchen.api import NOTHING, Batch, Field, KettleError, Step, Tags, Type, always, tag
from pykitchen.model.definitions import Job, Transformation
from pykitchen.model.repository import Listed, NotInRepository, Repository
from pykitchen.model.xml import Node
from pykitchen.values.java_regex import match_text
from pykitchen.values.python import from_python

_KINDS = {Transformation.suffix: Transformation.kind, Job.suffix: Job.kind}


class Wanted(Enum):
    ALL = "All"
    TRANSFORMATIONS = "Transformations"
    JOBS = "Jobs"

    @property
    def suffixes(self) -> list[str]:
        return {Wanted.TRANSFORMATIONS: [Transformation.suffix], Wanted.JOBS: [Job.suffix]}.get(self, list(_KINDS))


class Settings(Tags):
    wanted: Wanted = tag("object_type", "What to list.")
    folders: tuple[str, ...] = tag("file/directory", "The folders; a missing one gives nothing.", variables=True)
    masks: tuple[str, ...] = tag("file/name_mask", "For each, a regular expression for the names.", variables=True)
    excluded: tuple[str, ...] = tag("file/exclude_name_mask", "And one for those to leave out.", variables=True)
    subfolders: tuple[str, ...] = tag("file/include_subfolders", "For each, `Y` to list its subfolders too.")
    numbered: bool = tag("rownum", "Number the rows.")
    number_field: str = tag("rownum_field", "The field for that.", variables=True)


class GetRepositoryNames(Step[Settings]):
    effects = always(NOTHING._replace(varies=True))

    found: list[Listed]

    def start(self) -> None:
        settings = self.settings
        repository = self.context.library.repository
        if repository is None:
            raise KettleError("There are no names to list, since the run was not started from a repository")
        self.found = []
        lines = zip_longest(settings.folders, settings.masks, settings.excluded, settings.subfolders, fillvalue="")
        for folder, mask, excluded, subfolders in lines:
            for each in self._listed(repository, folder, Node("", subfolders).flag(".")):
                if (not mask or match_text(each.name, mask)) and not (excluded and match_text(each.name, excluded)):
                    self.found.append(each)

    def run(self) -> Iterator[Batch]:
        found = self.found
        columns = [
            from_python(Field("object", length=500), [posixpath.join(each.folder, each.name) for each in found]),
            from_python(Field("directory", length=500), [each.folder for each in found]),
            from_python(Field("name", length=500), [each.name for each in found]),
            from_python(Field("object_type", length=500), [_KINDS[each.suffix] for each in found]),
            from_python(Field("object_id"), [each.id for each in found]),
            from_python(Field("modified_by"), [each.modified_by or None for each in found]),
            from_python(Field("modified_date", Type.DATE), [each.modified for each in found]),
            from_python(Field("description", length=500), [each.description or None for each in found]),
        ]
        if self.settings.numbered:
            number = Field(self.settings.number_field, Type.INTEGER, 10, 0)
            columns.append(from_python(number, range(1, len(found) + 1)))
        yield Batch.of(columns)

    def _listed(self, repository: Repository, folder: str, below: bool) -> list[Listed]:
        """Folder by folder, the transformations first. Kettle asks for no order, and mostly gets that of the ids."""
        listed = []
        try:
            places = {path: place for place, path in enumerate(repository.tree(folder))} if below else {}
            for suffix in self.settings.wanted.suffixes:
                own = repository.listing(folder, suffix, below)
                listed += sorted(own, key=lambda each: int(each.id) if each.id.isdecimal() else 0)
        except NotInRepository:
            return []
        return sorted(listed, key=lambda each: places.get(each.folder, 0))
