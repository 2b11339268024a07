"""Learns what a folder's start scripts set up, by running `kitchen.sh -version` with a spy in the place of Java.

They run in a mirror of links, in which only they differ, so the folder is not changed.
"""

import json
import shlex
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType

from pykitchen.core import processes, system
from pykitchen.core.environment import Environment
from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop
from pykitchen.tools.adopt import HOME, originals
from pykitchen.tools.adopt.adoption import Adoption
from pykitchen.tools.adopt.java_command import JavaCommand

_SPY = "import json, os, sys; json.dump([sys.argv[2:], dict(os.environ), os.getcwd()], open(sys.argv[1], 'w'))"


def environment(folder: Path, program: str = "kitchen") -> Environment:
    """That in which an adopted folder would run a job. On Windows no script is run: only the folder counts."""
    folder = folder.resolve()
    if sys.platform == "win32":
        return Environment.of_process({"PYKITCHEN_INSTALL_DIR": str(folder)})
    words, exported, working_folder = _spied(Adoption(folder), program)
    command = JavaCommand.read(words)
    if command is None:
        raise KettleError(f"{folder / program}.sh does not start Kettle's {program}")
    variables = exported | command.variables(folder, exported, Path(working_folder))
    options = system.defined_in(variables[system.JAVA_OPTIONS])
    return Environment(MappingProxyType(variables), system.working_folder(), MappingProxyType(options))


def _spied(adoption: Adoption, program: str) -> tuple[list[str], dict[str, str], str]:
    """Java's command, variables and working folder."""
    script = originals.start_scripts(adoption.folder, originals.OWN_LANGUAGE).get(program)
    if script is None:
        raise KettleError(f"{adoption.folder} has no {program}.sh")
    with tempfile.TemporaryDirectory(prefix="pykitchen-") as work:
        root = Path(work).resolve() / "mirror"
        report = Path(work, "report")
        mirror = _mirror(adoption, root)
        spy = shlex.join([sys.executable, "-I", "-c", _SPY, str(report)])
        _write(mirror / HOME / "java", f'#!/bin/sh\nexec {spy} "$@"\n'.encode(errors="surrogateescape"))
        command = [*originals.runner_of(script), str(mirror / script.name), "-version"]
        with processes.running(
            processes.Child(command, system.working_folder(), stderr=processes.STDOUT), Stop()
        ) as child:
            output = child.communicate()[0].decode(errors="replace").replace(str(root), "")
        if not report.exists():
            raise KettleError(f"{script} has ended without starting Java: {output.strip()[-500:]}")
        words, exported, working_folder = json.loads(report.read_text().replace(json.dumps(str(root))[1:-1], ""))
    return words, exported, working_folder


def _mirror(adoption: Adoption, root: Path) -> Path:
    """All folders above it are mirrored too, for scripts that reach out with `..`."""
    folder = adoption.folder
    mirror = root / folder.relative_to(folder.anchor)
    (mirror / HOME).mkdir(parents=True)
    scripts = originals.start_scripts(folder, originals.OWN_LANGUAGE).values()
    texts = {script: originals.original_text(script, originals.OWN_LANGUAGE) for script in scripts}
    for script, text in (texts | {change.script: change.after for change in adoption.changes}).items():
        _write(mirror / script.name, text.encode("latin-1"))
    for real in (folder, *folder.parents):
        with suppress(PermissionError):
            for path in real.iterdir():
                with suppress(FileExistsError):
                    (root / path.relative_to(path.anchor)).symlink_to(path)
    return mirror


def _write(script: Path, content: bytes) -> None:
    script.write_bytes(content)
    script.chmod(0o700)
