"""Sets up the copies on which both engines run a job, and runs them."""

import shutil
from pathlib import Path
from typing import NamedTuple

from pykitchen.core import redaction, system
from pykitchen.core.errors import KettleError
from pykitchen.core.log import Level
from pykitchen.db import jdbc
from pykitchen.tools.compare import file_names, programs, taps, trial, ways_out
from pykitchen.tools.compare.connections import Router
from pykitchen.tools.compare.engines import Engine
from pykitchen.tools.compare.mail_sink import MailSink
from pykitchen.tools.compare.mirror import Mirror, Place
from pykitchen.tools.compare.request import Options, Target
from pykitchen.tools.compare.rewriting import REPOSITORY, Rewriter, path_of
from pykitchen.tools.compare.sandbox import Sandbox
from pykitchen.tools.compare.scratch import Scratch, Stage
from pykitchen.tools.compare.stand_ins import StandIns
from pykitchen.tools.compare.survey import Survey
from pykitchen.tools.compare.ways_out import MAIL_TYPES, Guard, Reach

_UNSET = ("KETTLEREPOSITORY", "KETTLE_USER", "KETTLE_PASSWORD")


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
        self._rewriter = Rewriter(target, survey, scratch, self.mirror, self._router, self._sink)

    def prepare(self) -> None:
        """Make the copies."""
        self._copy_files()
        self._rewriter.write_definitions(tapped=False)
        self._rewriter.write_configuration()
        self.guard.add(self._rewriter.ways_out)
        self.guard.check()
        self.stand_ins.copy()
        self.guard.check()
        self.mirror.link_the_rest()

    def tap(self) -> list[taps.Tap]:
        """From now on, runs write down the rows of each hop."""
        return self._rewriter.write_definitions(tapped=True)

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
        words = [f"-file={self.mirror.seen(path_of(top))}"]
        if target.repository:
            words = [f"-rep={REPOSITORY}", f"-dir={top.repository_folder}"]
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
            self._rewriter.redirection = file_names.Redirection(mirror, self.survey.uses)
            for place in self._rewriter.redirection.read_too():
                mirror.take(place)


def _sandbox(options: Options, scratch: Scratch) -> tuple[Sandbox | None, str]:
    """Or why there is none."""
    if not options.uses_sandbox:
        return None, "--no-sandbox is given."
    try:
        return Sandbox.tried(scratch), ""
    except KettleError as error:
        return None, str(error)
