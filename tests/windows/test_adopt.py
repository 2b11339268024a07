from pathlib import Path

from tests.support.kettle import entry, job

KITCHEN = r"""@echo off
setlocal
set KETTLE_HOME=%~dp0prod
set _PENTAHO_JAVA=C:\python\python.exe
"%_PENTAHO_JAVA%" "%~dp0java.py" -DKETTLE_HOME="%KETTLE_HOME%" org.pentaho.di.kitchen.Kitchen %*
exit /b %errorlevel%
"""


def test_an_adopted_folder_keeps_its_set_up_hands_over_and_is_restored(windows):
    Path("pdi/prod/.kettle").mkdir(parents=True)
    Path("pdi/prod/.kettle/kettle.properties").write_text("STAGE=prod")
    Path("pdi/java.py").write_text("import sys\nprint('Kettle got', sys.argv[-1])\nsys.exit(5)")
    script = Path("pdi/Kitchen.bat")
    script.write_text(KITCHEN, newline="\r\n")
    original = script.read_bytes()
    here = {"HERE": windows.path(".")}
    job(entry("SHELL", insertScript=True, script="echo ${STAGE}>stage", work_directory=here["HERE"]), path="ours.kjb")
    job(entry("SOME_PLUGIN"), path="theirs.kjb")
    windows.succeeds(job(entry("SUCCESS")))

    code, output = windows.pykitchen("adopt pdi")
    assert code == 0, output
    code, output = windows.cmd(r'pdi\Kitchen.bat "/file:%HERE%\ours.kjb"', **here)
    assert code == 0, output
    assert Path("stage").read_text() == "prod\n"
    code, output = windows.cmd(r'pdi\Kitchen.bat "/file:%HERE%\theirs.kjb"', **here)
    assert (code, f"Kettle got /file:{here['HERE']}\\theirs.kjb" in output) == (5, True), output

    assert windows.pykitchen("adopt pdi --undo")[0] == 0
    assert script.read_bytes() == original
