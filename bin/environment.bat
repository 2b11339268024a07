rem Called by the scripts beside it. Sets venv_python, and makes the environment first if it is not current.
if not defined PYTHON set PYTHON=python
if not defined PYKITCHEN_VENV set "PYKITCHEN_VENV=%~dp0..\.venv"
set "venv_python=%PYKITCHEN_VENV%\Scripts\python.exe"
set current=yes
fc /b "%~dp0..\pyproject.toml" "%PYKITCHEN_VENV%\pyproject.toml" >nul 2>&1
if errorlevel 1 set current=
if not exist "%venv_python%" set current=
for %%e in (%PYKITCHEN_EXTRAS%) do if not exist "%PYKITCHEN_VENV%\extras\%%e" set current=
if defined current exit /b 0
"%PYTHON%" "%~dp0environment.py" "%PYKITCHEN_VENV%" "%PYKITCHEN_EXTRAS%"
exit /b %errorlevel%
