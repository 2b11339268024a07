"""Makes the virtual environment that the scripts in this folder run in: `environment.py FOLDER [EXTRA...]`.

It is safe when several start at once. Copies of what it was made from let the scripts see that it is current.
"""

import compileall
import os
import shutil
import sqlite3
import subprocess
import sys
import venv
from contextlib import closing
from pathlib import Path

from default_extras import default_extras

ROOT = Path(__file__).resolve().parent.parent


def make(folder: Path, extras: set[str]) -> None:
    import tomllib

    project, stamp, installed = ROOT / "pyproject.toml", folder / "pyproject.toml", folder / "extras"
    had = {marker.name for marker in installed.glob("*")}
    if not (stamp.exists() and stamp.read_bytes() == project.read_bytes() and extras <= had):
        declared = tomllib.loads(project.read_text(encoding="utf-8"))["project"]
        optional = declared["optional-dependencies"]
        if unknown := extras - optional.keys():
            sys.exit(f"There is no extra {', '.join(unknown)}; there are: {', '.join(optional)}")
        extras |= had & optional.keys()
        extras |= default_extras()
        print(f"Installing pykitchen's libraries into {folder}", file=sys.stderr, flush=True)
        python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        if not (stamp.exists() and python.exists()):
            venv.create(folder, with_pip=True, clear=True, symlinks=os.name != "nt")
        requirements = [*declared["dependencies"], *(each for extra in extras for each in optional[extra])]
        options = ["--quiet", "--disable-pip-version-check", "--prefer-binary"]
        install = [python, "-m", "pip", "install", *options, *requirements]
        if subprocess.run(install, stdout=sys.stderr).returncode:
            sys.exit("pip could not install pykitchen's libraries")
        for packages in [*folder.glob("lib/python*/site-packages"), *folder.glob("Lib/site-packages")]:
            (packages / "pykitchen.pth").write_text(os.path.relpath(ROOT, packages), encoding="utf-8")
        installed.mkdir(exist_ok=True)
        for extra in extras:
            (installed / extra).touch()
    compileall.compile_dir(ROOT / "pykitchen", quiet=2)  # as pip would, since runs may be unable to
    shutil.copyfile(project, stamp)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("pykitchen needs Python 3.11 or later. Name one in the variable PYTHON.")
    folder = Path(sys.argv[1]).absolute()
    with closing(sqlite3.connect(f"{folder}.lock", timeout=3600)) as lock:  # works everywhere, and dies with us
        lock.execute("BEGIN EXCLUSIVE")
        make(folder, {extra for word in sys.argv[2:] for extra in word.split(",") if extra})


main()
