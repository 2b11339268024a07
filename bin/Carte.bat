@echo off
setlocal
set "PYKITCHEN_EXTRAS=server,%PYKITCHEN_EXTRAS%"
call "%~dp0environment.bat"
if errorlevel 1 exit /b 1
"%venv_python%" -P -c "from pykitchen.cli import carte; carte()" %*
exit /b %errorlevel%
