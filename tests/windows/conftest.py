"""Windows Python under Wine, as `.ci/install-windows` leaves it. `.ci/test-windows` runs these tests."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path, PureWindowsPath

import pytest

from tests.support.cli import ROOT

HOME = Path(os.environ.get("PYKITCHEN_TEST_SERVERS", "/var/cache/pykitchen"), "windows")
DRIVE = HOME / "prefix/drive_c"
CLONE = DRIVE / "João's tools (x86)" / "pykitchen"
_VARIABLES = {
    "LC_ALL": "C.UTF-8",
    "WINEPATH": r"C:\python;C:\python\Library\bin",
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": r"C:\wheels",
    "PIP_NO_COMPILE": "1",
}


class Windows:
    clone = CLONE

    @staticmethod
    def path(local):
        return str(PureWindowsPath("C:/", Path(local).absolute().relative_to(DRIVE)))

    def cmd(self, script, **variables):
        """Runs lines as a batch file in the working folder, with the clone in %CLONE%. Gives the exit code and output.

        Wine's services keep the pipe open, so the output ends with a line of our own, not with the pipe. Its `call`
        turns every exit code into 1, so that is not used.
        """
        Path("lines.bat").write_text(script, "ascii", newline="\r\n")
        outer = "@echo off\ncmd /c lines.bat\necho ended with %errorlevel%\n"
        Path("outer.bat").write_text(outer, newline="\r\n")
        variables = {"PATH": os.defpath, "CLONE": self.path(CLONE), **_VARIABLES, **variables}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen([HOME / "wine", "cmd", "/c", "outer.bat"], env=variables, **pipes) as wine:
            output = ""
            for line in wine.stdout:
                if line.startswith(b"ended with "):
                    return int(line.split()[-1]), output
                output += line.decode("cp1252", "replace")
        raise AssertionError(output)

    def launch(self, launcher, arguments, **variables):
        return self.cmd(rf'"%CLONE%\bin\{launcher}.bat" {arguments}', **variables)

    def pykitchen(self, arguments, **variables):
        return self.cmd(rf'"%CLONE%\.venv\Scripts\python.exe" -m pykitchen {arguments}', **variables)

    def succeeds(self, file, arguments="", **variables):
        launcher = "Kitchen" if file.suffix == ".kjb" else "Pan"
        code, output = self.launch(launcher, f'"/file:%FILE%" {arguments}', FILE=self.path(file), **variables)
        assert code == 0, output
        return output


@pytest.fixture(scope="session")
def _clone():
    """The launchers make its virtual environment at first use. Wine's `fc` cannot tell them when it is outdated."""
    stamp = CLONE / ".venv/pyproject.toml"
    if stamp.exists() and stamp.read_bytes() != (ROOT / "pyproject.toml").read_bytes():
        shutil.rmtree(stamp.parent)
    for folder in ("bin", "pykitchen", "examples"):
        shutil.copytree(ROOT / folder, CLONE / folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", CLONE)
    subprocess.run([HOME / "wineserver", "--persistent=60"], check=False)
    yield
    subprocess.run([HOME / "wineserver", "--kill"], check=False)


@pytest.fixture
def windows(_clone, monkeypatch):
    """Only C: can be reached under the emulator, so each test works in a folder there."""
    with tempfile.TemporaryDirectory(prefix="März jobs ", dir=DRIVE) as folder:
        monkeypatch.chdir(folder)
        yield Windows()
