@echo off
setlocal
call "%~dp0environment.bat"
if errorlevel 1 exit /b 1
"%venv_python%" -P -c "from pykitchen.cli import pan; pan()" %*
exit /b %errorlevel%
