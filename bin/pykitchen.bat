@echo off
setlocal
call "%~dp0environment.bat"
if errorlevel 1 exit /b 1
"%python%" -P -c "from pykitchen.cli import main; main()" %*
exit /b %errorlevel%
