import os

import pytest

from pykitchen.core.environment import Environment
from pykitchen.core.errors import NotInstalled
from pykitchen.jvm import installation

pytestmark = pytest.mark.skipif(os.name == "nt", reason="makes shell scripts")


def program(path, script=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def java_home(home, version, modules="java.base", programs=("java", "javac")):
    for name in programs:
        program(home / "bin" / name)
    program(home / "lib/server/libjvm.so")
    (home / "release").write_text(f'JAVA_VERSION="{version}"\nMODULES="{modules}"\n')
    return str(home)


def found(**variables):
    unset = {"PENTAHO_JAVA_HOME": "", "JAVA_HOME": "", "PATH": "nowhere"}
    with Environment.of_process(unset | variables).entered():
        return installation.require("A test")


def test_the_first_java_that_serves_is_taken(tmp_path):
    old = java_home(tmp_path / "old", "1.7.0_80")
    jre = java_home(tmp_path / "jre11", "11.0.2", programs=["java"])
    good = java_home(tmp_path / "good", "21.0.1")
    assert found(PENTAHO_JAVA_HOME=old, JAVA_HOME=jre, PATH=f"{good}/bin").version == 21
    with pytest.raises(NotInstalled, match=r"old is Java 7.*jre11 is a JRE without a compiler"):
        found(PENTAHO_JAVA_HOME=old, JAVA_HOME=jre)


def test_a_jre_with_the_compilers_module_serves(tmp_path):
    jre = java_home(tmp_path / "jre17", "17", "java.base jdk.compiler", programs=["java"])
    assert found(JAVA_HOME=jre).compiler[0] == f"{jre}/bin/java"


def test_java_8_is_told_which_jpype_it_needs(tmp_path, monkeypatch):
    eight = java_home(tmp_path / "eight", "1.8.0_392")
    monkeypatch.setattr("importlib.metadata.version", lambda _: "1.6.0")
    with pytest.raises(NotInstalled, match=r"jpype1<1\.6"):
        found(JAVA_HOME=eight)
    monkeypatch.setattr("importlib.metadata.version", lambda _: "1.5.2")
    assert found(JAVA_HOME=eight).version == 8


def test_a_launcher_is_asked_for_its_java(tmp_path):
    real = java_home(tmp_path / "real java", "17.0.1")
    program(tmp_path / "shims/java", f'echo "    java.home = {real}" >&2')
    assert str(found(PATH=str(tmp_path / "shims")).home) == real
