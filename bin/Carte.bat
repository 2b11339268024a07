@echo off
setlocal
set "PYKITCHEN_EXTRAS=server,%PYKITCHEN_EXTRAS%"
call "%~dp0environment.bat" || exit /b 1
"%python%" -P -c "from pykitchen.cli import carte; carte()" %*
exit /b %errorlevel%
