"""Which commands get the stand-in, and that taking it out gives the script back."""

import pytest
from hypothesis import given
from hypothesis import strategies as some

from pykitchen.tools.adopt.scripts import Batch, Shell

SHELL = """
¶"$_PENTAHO_JAVA" $OPT -jar "$STARTUP" "${1+$@}"
    (((¶"$_PENTAHO_JAVA" $OPT -jar "$STARTUP" "${1+$@}" 2>&1; echo $? >&3) | grep -v Gtk >&4) 3>&1) 4>&1
exec ¶${_PENTAHO_JAVA} $OPT org.pentaho.di.pan.Pan $*
nohup nice -n 10 ¶"$JAVA_HOME/bin/java" -Xmx4g "$@" &
TZ=UTC LANG="pt_BR.UTF-8" ¶/usr/lib/jvm/8/bin/java -jar l.jar "$@" | tee log
cd "$DIR" && ¶java -jar l.jar "$@"
if true; then ¶"/opt/my java/bin/java" "$@"; else ¶$JAVA "$@"; fi
exec ¶java \\\\n  -jar l.jar \\\\n  "$@"
# "$_PENTAHO_JAVA" $OPT "$@"
echo "$_PENTAHO_JAVA" $OPT "$@"
if $($_PENTAHO_JAVA -version 2>&1 | grep 64-Bit >/dev/null); then :; fi
[ -x "$_PENTAHO_JAVA" ] || usage "$@"
su etl -c "java -jar l.jar $*"
su etl -c "cd /opt; java -jar l.jar $*"
ssh etl 'umask 2; java -jar l.jar '"$*"
docker run image java -jar l.jar "$@"
logger "starting (java $*)"
cat <<END\\njava -jar l.jar $*\\nEND
# it's here\\n¶java "$@" # that's all
javac "$@"
"""
BATCH = r"""
%SPOON_START_OPTION% ¶"%_PENTAHO_JAVA%" %OPT% -jar launcher\launcher.jar %_cmdline%
¶"C:\Program Files (x86)\Java\bin\java.exe" -jar l.jar %*
@¶java %OPT% org.pentaho.di.kitchen.Kitchen %*
REM "%_PENTAHO_JAVA%" %*
echo java %*
set _cmdline=%_cmdline% %1
"""
CASES = [
    *((Shell(), '"$PYKITCHEN_JAVA" ', line.replace("\\n", "\n") + "\n") for line in SHELL.strip().splitlines()),
    *((Batch(), "%PYKITCHEN_JAVA% ", line + "\r\n") for line in BATCH.strip().splitlines()),
    (Shell(), """'"$PYKITCHEN_JAVA"' """, r"""eval ¶"\"$_PENTAHO_JAVA\"" "$OPT" \"\${1+\$@}\""""),
]


@pytest.mark.parametrize(("language", "stand_in", "marked"), CASES)
def test_the_stand_in_goes_only_before_a_java_that_gets_the_arguments(language, stand_in, marked):
    assert language.with_stand_in(marked.replace("¶", "")) == marked.replace("¶", stand_in)


LINES = [marked.replace("¶", "") for _, _, marked in CASES] + ["#!/bin/sh\n", "\n", "\\", "^\r\n", "\xe9\x85"]


@given(some.sampled_from([Shell(), Batch()]), some.lists(some.sampled_from(LINES)).map("".join))
def test_any_script_is_given_back(language, script):
    assert language.restored(language.with_head(language.with_stand_in(script))) == script


@pytest.mark.parametrize(
    ("script", "is_inert"),
    [
        ("#!/bin/sh\n", True),
        ('echo "off; ask $USER" >&2; exit 3\n', True),
        ("umask 027\n", False),
        ("echo a; . /etc/etl.env\n", False),
        ("export TZ=UTC\n", False),
        ('run-pdi "$@"\n', False),
    ],
)
def test_only_a_script_that_sets_nothing_up_can_be_skipped(script, is_inert):
    assert Shell().is_inert(script) == is_inert
