rem Called by the scripts beside it. Sets python, and makes the environment first if it is not current.
if not defined PYTHON set PYTHON=python
if not defined PYKITCHEN_VENV set "PYKITCHEN_VENV=%~dp0..\.venv"
set current=yes
fc /b "%~dp0..\pyproject.toml" "%PYKITCHEN_VENV%\pyproject.toml" >nul 2>&1 || set current=
for %%e in (%PYKITCHEN_EXTRAS%) do if not exist "%PYKITCHEN_VENV%\extras\%%e" set current=
if not defined current "%PYTHON%" "%~dp0environment.py" "%PYKITCHEN_VENV%" "%PYKITCHEN_EXTRAS%" || exit /b 1
set "python=%PYKITCHEN_VENV%\Scripts\python.exe"
exit /b 0
