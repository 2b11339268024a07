"""Sets up the copies and the rewritten files that both engines run, and runs them."""

import shutil
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from pykitchen import storage
from pykitchen.core import redaction, system
from pykitchen.core.errors import KettleError
from pykitchen.core.log import Level
from pykitchen.db import jdbc
from pykitchen.engine.call_tree import Use
from pykitchen.model.definitions import Definition, Transformation
from pykitchen.model.library import SubFile
from pykitchen.tools.compare import file_names, mailing, programs, taps, trial, ways_out
from pykitchen.tools.compare.connections import Router
from pykitchen.tools.compare.editing import Draft, child, fill, names
from pykitchen.tools.compare.engines import Engine
from pykitchen.tools.compare.mail_sink import MailSink
from pykitchen.tools.compare.mirror import Mirror, Place
from pykitchen.tools.compare.request import Options, Target
from pykitchen.tools.compare.sandbox import Sandbox
from pykitchen.tools.compare.scratch import Scratch, Stage
from pykitchen.tools.compare.stand_ins import StandIns
from pykitchen.tools.compare.survey import Survey
from pykitchen.tools.compare.ways_out import MAIL_TYPES, Guard, Reach

_REPOSITORY = "pykitchen_compare"
"""A new name, so that production's repositories.xml could not serve it."""
_UNSET = ("KETTLE_REPOSITORY", "KETTLE_USER", "KETTLE_PASSWORD")


class Outcome(NamedTuple):
    stage: Stage
    ending: trial.Ending


class Rehearsal:
    """Making it raises, before anything has run, if something could reach production."""

    def __init__(self, target: Target, survey: Survey, options: Options, scratch: Scratch) -> None:
        self._target = target
        self.survey = survey
        self._options = options
        self.scratch = scratch
        self.sandbox, why_none = _sandbox(options, scratch)
        self.guard = Guard(why_none, options.allowed)
        for use in survey.uses:
            self.guard.add([*ways_out.of_step(use), *file_names.ways_out(use)])
        self.guard.check()
        crowded = [Path(system.setting(name)) for name in ("java.io.tmpdir", "user.home", "user.dir")]
        self.mirror = Mirror(scratch, self.sandbox is not None, [Path("/tmp"), system.kettle_folder().parent, *crowded])
        self.stand_ins = StandIns(survey, options, scratch, self.mirror, self.guard)
        self.guard.check()
        self._router = Router(self.stand_ins.routes)
        self._sink = MailSink() if any(use.part.type in MAIL_TYPES for use in survey.uses) else None
        self._redirection: file_names.Redirection | None = None

    def prepare(self) -> None:
        """Make the copies."""
        self._copy_files()
        self._write_definitions(tapped=False)
        self._write_configuration()
        self.guard.check()
        self.stand_ins.copy()
        self.guard.check()
        self.mirror.link_the_rest()

    def tap(self) -> list[taps.Tap]:
        """From now on, runs write down the rows of each hop."""
        return self._write_definitions(tapped=True)

    def run(self, name: str, engine: Engine | None, level: Level = Level.Basic) -> Outcome:
        """From the starting state. Without an engine, that state is only read."""
        stage = Stage(self.scratch.stage)
        shutil.copytree(self.scratch.start, stage.files, symlinks=True)
        for folder in (stage.tables, stage.mails, stage.taps):
            folder.mkdir()
        self.stand_ins.reset()
        launch = self._launch(engine, level) if engine else None
        order = trial.Order(stage, self.stand_ins.servers, self._sink, launch)
        ending = self._carry_out(order) if launch or order.servers else trial.Ending(0, 0)
        self.stand_ins.read_tables(stage)
        return Outcome(Stage(stage.folder.rename(self.scratch.result(name))), ending)

    def _carry_out(self, order: trial.Order) -> trial.Ending:
        command = order.command(self.scratch.private / "order")
        if self.sandbox:
            command = self.sandbox.around(command, self.mirror.replaced(), Reach.NETWORK not in self.guard.cut)
        return trial.ending_in(programs.run("A run on the copies", command, self.scratch.private))

    def _launch(self, engine: Engine, level: Level) -> trial.Launch:
        target = self._target
        top = self.survey.definition
        words = [f"-file={self.mirror.seen(self._path_of(top))}"]
        if target.repository:
            words = [f"-rep={_REPOSITORY}", f"-dir={top.repository_folder}"]
            words += [f"-{'job' if target.is_job else 'trans'}={top.file.name.removesuffix(top.suffix)}"]
        plain = {name: value for name, value in target.parameters.items() if not redaction.names_a_secret(name)}
        words += [f"-level={level.name}", *(f"-param:{name}={value}" for name, value in plain.items())]
        if not self.sandbox:
            folders = {"KETTLE_HOME": system.kettle_folder().parent, "KETTLE_JNDI_ROOT": jdbc.jndi_file().parent}
            engine = engine.told({name: str(self.mirror.seen(folder)) for name, folder in folders.items()})
        variables = {name: value for name, value in engine.variables.items() if name not in _UNSET}
        variables |= self._router.overrides() | {"PYKITCHEN_HISTORY": "N"}
        command = [*engine.command, *words, *target.arguments]
        return trial.Launch(command, system.install_folder(), variables, self._options.most_seconds)

    def _copy_files(self) -> None:
        mirror = self.mirror
        asked = [Place(folder.parent, folder.name) for folder in self._options.folders]
        for place in (*asked, *file_names.to_copy(self.survey.uses)):
            mirror.take(place)
        if self.sandbox:
            for folder in mirror.crowded:
                mirror.open(folder)
        else:
            self._redirection = file_names.Redirection(mirror, self.survey.uses)
            for place in self._redirection.read_too():
                mirror.take(place)

    def _write_definitions(self, tapped: bool) -> list[taps.Tap]:
        made: list[taps.Tap] = []
        for definition in self.survey.definitions:
            draft = self._rewritten(definition)
            if tapped and isinstance(definition, Transformation):
                uses = {use.part: use for use in self.survey.uses if use.definition is definition}
                made += taps.insert(draft, uses, Stage(self.scratch.stage).taps, len(made))
            self.mirror.slot(self._path_of(definition)).write_bytes(draft.content())
        return made

    def _rewritten(self, definition: Definition) -> Draft:
        draft = Draft(definition)
        self._router.apply(draft)
        child(draft.header, "shared_objects_file").text = str(self._shared_objects)
        if self._redirection:
            self.guard.add(self._redirection.apply(draft))
        for part in {use.part for use in self.survey.uses if use.definition is definition}:
            if part.type in MAIL_TYPES and self._sink:
                mailing.point(draft, part, self._sink)
            elif part.type == "SPECIAL":  # one round, at once
                fill(draft[part], {"repeat": "N", "schedulerType": "0"})
            elif part.node.get("directory") and part.node.all("prefix"):  # for rows that do not fit in memory
                fill(draft[part], {"directory": "%%java.io.tmpdir%%"})
        for use in self.survey.uses:
            if use.definition is definition and use.calls:
                _call_by_name(draft, use)
        if definition is self.survey.definition:
            self._write_secrets_into(draft)
        return draft

    def _write_secrets_into(self, draft: Draft) -> None:
        """As defaults, since all users can see a command line."""
        for name, value in self._target.parameters.items():
            for parameter in draft.header.findall("parameters/parameter"):
                if redaction.names_a_secret(name) and names(parameter.find("name"), name):
                    child(parameter, "default_value").text = value

    def _path_of(self, definition: Definition) -> Path:
        if definition.repository_folder is not None:
            return self._repository_base / definition.repository_folder.lstrip("/") / definition.file.name
        if not isinstance(definition.file, storage.LocalFile):
            raise KettleError(f"{definition.file} is not a local file. Copy or unpack it to a folder, and call that.")
        return definition.file.path

    @property
    def _repository_base(self) -> Path:
        """It holds only the rewritten files, and no connections of its own."""
        return system.kettle_folder() / _REPOSITORY

    @property
    def _shared_objects(self) -> Path:
        return self.scratch.private / "shared.xml"

    def _write_configuration(self) -> None:
        self._shared_objects.write_text("<sharedobjects/>")
        mirror = self.mirror
        properties = system.configuration_file("kettle.properties")
        own_properties = mirror.slot(system.kettle_folder() / "kettle.properties")
        own_properties.write_bytes(properties.read_bytes() if properties.is_file() else b"")
        if self._router.jndi:
            entries = (f"{key}={value}\n" for key, value in self._router.jndi.items())  # Kettle undoes no escapes here
            mirror.slot(jdbc.jndi_file()).write_text("".join(entries), "utf-8")
        if self._target.repository:
            listed = etree.Element("repositories")
            repository = {"id": "KettleFileRepository", "name": _REPOSITORY, "description": _REPOSITORY}
            fill(listed, {"repository": repository | {"base_directory": str(mirror.seen(self._repository_base))}})
            for path in {system.configuration_file("repositories.xml"), system.kettle_folder() / "repositories.xml"}:
                mirror.slot(path).write_bytes(etree.tostring(listed))


def _sandbox(options: Options, scratch: Scratch) -> tuple[Sandbox | None, str]:
    """Or why there is none."""
    if not options.uses_sandbox:
        return None, "--no-sandbox is given."
    try:
        return Sandbox.tried(scratch), ""
    except KettleError as error:
        return None, str(error)


def _call_by_name(draft: Draft, use: Use) -> None:
    """Whatever the kind of the repository, its copy is a folder, which has no ids."""
    assert use.settings
    called = use.calls[0].definition
    if called.repository_folder is not None and any(each.by_id for each in use.settings.find(SubFile)):
        name = called.file.name.removesuffix(called.suffix)
        place = dict.fromkeys(("directory", "directory_path"), called.repository_folder)
        place |= dict.fromkeys(("transname", "jobname", "trans_name", "job_name"), name)
        fill(draft[use.part], place | {"specification_method": "rep_name"})
