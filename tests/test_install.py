"""What an install brings, and what a machine without the JavaScript engine is told."""

import platform
import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.kettle import grid, step, transformation

ROOT = Path(__file__).resolve().parents[1]


@pytest.mark.parametrize(
    ("library", "extras"),
    [
        (("glibc", "2.17"), set()),
        (("glibc", "2.9"), set()),
        (("glibc", "2.27"), {"javascript", "java"}),
        (("glibc", "2.41.9000"), {"javascript", "java"}),
        (("musl", "1.2.5"), {"javascript"}),
        (("", ""), {"javascript"}),
    ],
)
def test_javascript_and_java_are_installed_wherever_they_have_wheels(monkeypatch, library, extras):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(platform, "libc_ver", lambda: library)
    assert runpy.run_path(str(ROOT / "bin/default_extras.py"))["default_extras"]() == extras


def test_the_lock_file_fits_what_the_tests_install():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = re.search("PYKITCHEN_EXTRAS=(.*)", (ROOT / "bin/test").read_text())[1].split(",")
    wanted = list(project["dependencies"])
    for extra in ("javascript", *extras):
        wanted += project["optional-dependencies"][extra]
    locked = dict(re.findall(r"^([\w-]+)==(\S+)", (ROOT / ".ci/requirements.txt").read_text(), re.MULTILINE))
    for requirement in map(Requirement, wanted):
        version = locked.get(canonicalize_name(requirement.name))
        assert version and version in requirement.specifier, f"Run .ci/lock, for {requirement}"


def without_engine(*arguments):
    code = "import sys; sys.modules['py_mini_racer'] = None; from pykitchen.cli import main; main()"
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


def test_without_the_engine_the_rest_runs_and_javascript_is_named():
    source = grid("a:Integer", [(1,)])
    script = {"jsScript": [{"jsScript_type": 0, "jsScript_name": "s", "jsScript_script": "var b = a"}]}
    plain = transformation(source, step("Dummy"), path="plain.ktr")
    scripted = transformation(source, step("ScriptValueMod", jsScripts=script), path="scripted.ktr")
    assert without_engine(f"-file={plain}").returncode == 0
    for arguments in (["check", str(scripted)], [f"-file={scripted}"]):
        ended = without_engine(*arguments)
        said = " ".join((ended.stdout + ended.stderr).split())
        assert 'from glibc 2.27 on, needs the extra "javascript"' in said
    assert ended.returncode != 0
