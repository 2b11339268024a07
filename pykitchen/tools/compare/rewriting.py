"""Writes the job's files and Kettle's configuration into the mirror, so that they lead only to the copies."""

from pathlib import Path

from lxml import etree

from pykitchen import storage
from pykitchen.core import redaction, system
from pykitchen.core.errors import KettleError
from pykitchen.core.variables import unresolved
from pykitchen.db import jdbc
from pykitchen.engine.call_tree import Use
from pykitchen.model.definitions import Definition, Transformation
from pykitchen.model.library import SubFile
from pykitchen.tools.compare import file_names, mailing, taps
from pykitchen.tools.compare.connections import Router
from pykitchen.tools.compare.editing import Draft, child, fill, names
from pykitchen.tools.compare.mail_sink import MailSink
from pykitchen.tools.compare.mirror import Mirror
from pykitchen.tools.compare.request import Target
from pykitchen.tools.compare.scratch import Scratch, Stage
from pykitchen.tools.compare.survey import Survey
from pykitchen.tools.compare.ways_out import MAIL_TYPES, WayOut

REPOSITORY = "pykitchen_compare"
"""A new name, so that production's repositories.xml could not serve it."""


class Rewriter:
    def __init__(
        self, target: Target, survey: Survey, scratch: Scratch, mirror: Mirror, router: Router, sink: MailSink | None
    ) -> None:
        self._target = target
        self._survey = survey
        self._scratch = scratch
        self._mirror = mirror
        self._router = router
        self._sink = sink
        self.redirection: file_names.Redirection | None = None
        """Without a sandbox, the names of files are changed too."""
        self.ways_out: list[WayOut] = []
        """The steps whose names could not be."""

    def write_definitions(self, tapped: bool) -> list[taps.Tap]:
        made: list[taps.Tap] = []
        for definition in self._survey.definitions:
            draft = self._rewritten(definition)
            if tapped and isinstance(definition, Transformation):
                uses = {use.part: use for use in self._survey.uses if use.definition is definition}
                made += taps.insert(draft, uses, Stage(self._scratch.stage).taps, len(made))
            self._mirror.slot(path_of(definition)).write_bytes(draft.content())
        return made

    def _rewritten(self, definition: Definition) -> Draft:
        draft = Draft(definition)
        self._router.apply(draft)
        child(draft.header, "shared_objects_file").text = str(self._shared_objects)
        if self.redirection:
            self.ways_out += self.redirection.apply(draft)
        for part in {use.part for use in self._survey.uses if use.definition is definition}:
            if part.type in MAIL_TYPES and self._sink:
                mailing.point(draft, part, self._sink)
            elif part.type == "SPECIAL":  # one round, at once
                fill(draft[part], {"repeat": "N", "schedulerType": "0"})
            elif part.node.get("directory") and part.node.all("prefix"):  # for rows that do not fit in memory
                fill(draft[part], {"directory": "%%java.io.tmpdir%%"})
        for use in self._survey.uses:
            if use.definition is definition and use.calls:
                _call_by_name(draft, use)
        if definition is self._survey.definition:
            self._write_secrets_into(draft)
        return draft

    def _write_secrets_into(self, draft: Draft) -> None:
        """As defaults, since all users can see a command line."""
        for name, value in self._target.parameters.items():
            for parameter in draft.header.findall("parameters/parameter"):
                if redaction.names_a_secret(name) and names(parameter.find("name"), name):
                    child(parameter, "default_value").text = value

    @property
    def _shared_objects(self) -> Path:
        return self._scratch.private / "shared.xml"

    def write_configuration(self) -> None:
        self._shared_objects.write_text("<sharedobjects/>")
        mirror = self._mirror
        properties = system.configuration_file("kettle.properties")
        own_properties = mirror.slot(system.kettle_folder() / "kettle.properties")
        own_properties.write_bytes(properties.read_bytes() if properties.is_file() else b"")
        if self._router.jndi:
            entries = (f"{key}={value}\n" for key, value in self._router.jndi.items())  # Kettle undoes no escapes here
            mirror.slot(jdbc.jndi_file()).write_text("".join(entries), "utf-8")
        if self._target.repository:
            listed = etree.Element("repositories")
            repository = {"id": "KettleFileRepository", "name": REPOSITORY, "description": REPOSITORY}
            fill(listed, {"repository": repository | {"base_directory": str(mirror.seen(_repository_base()))}})
            for path in {system.configuration_file("repositories.xml"), system.kettle_folder() / "repositories.xml"}:
                mirror.slot(path).write_bytes(etree.tostring(listed))


def path_of(definition: Definition) -> Path:
    """Of its rewritten file, outside the mirror."""
    if definition.repository_folder is not None:
        return _repository_base() / definition.repository_folder.lstrip("/") / definition.file.name
    if not isinstance(definition.file, storage.LocalFile):
        raise KettleError(f"{definition.file} is not a local file. Copy or unpack it to a folder, and call that.")
    return definition.file.path


def _repository_base() -> Path:
    """It holds only the rewritten files, and no connections of its own."""
    return system.kettle_folder() / REPOSITORY


def _call_by_name(draft: Draft, use: Use) -> None:
    """Whatever the kind of the repository, its copy is a folder, which has no ids."""
    assert use.settings
    called = use.calls[0].definition
    reference = next(use.settings.find(SubFile))
    is_fixed = reference.by_id or not (reference.by_name or unresolved(use.part.node.get("filename")))
    if called.repository_folder is not None and is_fixed:
        name = called.file.name.removesuffix(called.suffix)
        place = dict.fromkeys(("directory", "directory_path"), called.repository_folder)
        place |= dict.fromkeys(("transname", "jobname", "trans_name", "job_name"), name)
        fill(draft[use.part], place | {"specification_method": "rep_name"})
