"""Runs that go on at once. Each waits for the other before and after its work, so they really overlap."""

import os
import re
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

import pykitchen
from pykitchen.core import system, threads
from pykitchen.core.environment import Environment
from pykitchen.core.stop import Stop
from tests.support.kettle import entry, fields, grid, job, step, transformation, tuples
from tests.support.scripts import calculation, javascript

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the runs meet in shell scripts")

PLACES = {
    "berlin": {"zone": "Europe/Berlin", "locale": "de_DE", "properties": {"file.encoding": "ISO-8859-1"}},
    "shanghai": {"zone": "Asia/Shanghai", "locale": "zh_CN", "properties": {"file.encoding": "GBK"}},
}
INSTANT = grid("t:Date:yyyy-MM-dd HH:mm Z, x:Number:#", [["2024-03-01 20:00 +0000", "1234"]])


def shell(name, script):
    return entry("SHELL", name, insertScript=True, script=script)


def meeting(name):
    """Gives up after two minutes."""
    met = f"[ -e ../berlin/{name} -a -e ../shanghai/{name} ]"
    return shell(name, f"touch {name}; for n in $(seq 2400); do {met} && exit; sleep 0.05; done; exit 1")


def side_by_side(*entries, **settings):
    path = job(meeting("before"), *entries, meeting("after"), **settings)
    for place in PLACES:
        Path(place, ".kettle").mkdir(parents=True)
        Path(place, ".kettle/kettle.properties").write_text(f"PLACE={place}\nDB_PASSWORD=secret-of-{place}\n")
    with ThreadPoolExecutor(2) as pool:
        begun = [
            pool.submit(pykitchen.run, path, home=place, install_folder=place, **own) for place, own in PLACES.items()
        ]
    return [each.result() for each in begun]


def call(name, *steps, **settings):
    return entry("TRANS", name, filename=transformation(*steps, path=f"{name}.ktr", **settings))


def test_files_masks_and_charsets_in_parallel_branches():
    def writing(name):
        file = {"name": name + "-${PLACE}", "extention": "txt"}
        layout = fields("t:Date:d MMMM HH:mm, x:Number:#0.0")
        return call(name, INSTANT, step("TextFileOutput", file=file, separator=";", format="UNIX", fields=layout))

    hops = ["Start > a", "Start > b"]
    branches = job(writing("a"), writing("b"), hops=hops, start={"parallel": True}, path="branches.kjb")
    outcomes = side_by_side(entry("JOB", filename=branches))
    assert [outcome.errors for outcome in outcomes] == [[], []]
    for name in "ab":
        assert Path(f"berlin/{name}-berlin.txt").read_bytes().endswith("1 März 21:00;1234,0\n".encode("latin-1"))
        assert Path(f"shanghai/{name}-shanghai.txt").read_bytes().endswith("2 三月 04:00;1234.0\n".encode("gbk"))


def test_scripts_and_formulas():
    script = 'var s = [t.getHours(), date2str(t, "MMMM"), getVariable("PLACE", "")].join(" ")'
    steps = INSTANT, javascript(script, "s"), calculation("Formula", "HOUR([t])", "Integer"), step("RowsToResult")
    outcomes = side_by_side(call("first", *steps), call("again", *steps))
    assert [tuples(each)[-1][2:] for each in outcomes] == [("21 März berlin", 21), ("4 三月 shanghai", 4)]


def test_each_run_has_its_own_logins_and_writes_its_own_wall_clock(postgresql):
    postgresql("create table dates (t timestamp, x float)", "create table seen (place text, login int)")
    note = "insert into seen values ('${PLACE}', pg_backend_pid())"
    notes = [entry("SQL", name, connection="db", sql=note, useVariableSubstitution=True) for name in "abc"]
    connections = [postgresql.connection()]
    load = call("load", INSTANT, step("TableOutput", connection="db", table="dates"), connections=connections)
    outcomes = side_by_side(*notes, load, connections=connections)
    assert [outcome.errors for outcome in outcomes] == [[], []]
    assert postgresql("select t::text from dates order by 1") == [("2024-03-01 21:00:00",), ("2024-03-02 04:00:00",)]
    assert postgresql("select count(distinct login), count(distinct (place, login)) from seen") == [(2, 2)]


def test_log_lines_have_their_runs_time_and_hide_its_passwords_only(capsys):
    say = shell("say", "echo ${PLACE} has ${DB_PASSWORD}, not secret-of-berlin or secret-of-shanghai >&2")
    began = time.time()
    berlin, shanghai = side_by_side(say)
    assert berlin.errors == ["(stderr) berlin has ***, not *** or secret-of-shanghai"]
    assert shanghai.errors == ["(stderr) shanghai has ***, not secret-of-berlin or ***"]
    log = capsys.readouterr().err
    for place, own in PLACES.items():
        stamp = datetime.strptime(re.search(rf"(.{{19}}) - say - .* {place} has", log)[1], "%Y/%m/%d %H:%M:%S")
        assert began - 1 <= stamp.replace(tzinfo=ZoneInfo(own["zone"])).timestamp() <= time.time()


def test_times_in_an_archive_are_those_of_the_runs_zone():
    Path("a.txt").touch()
    os.utime("a.txt", (1_709_323_200, 1_709_323_200))
    path = job(entry("ZIP_FILE", zipfilename="a.zip", sourcedirectory="a.txt"))
    assert pykitchen.run(path, zone="Asia/Shanghai").ok
    with zipfile.ZipFile("a.zip") as archive:
        assert archive.infolist()[0].date_time == (2024, 3, 2, 4, 0, 0)


@pytest.mark.parametrize(("given", "words"), [({"zone": "Mars"}, "Unknown time zone"), ({"locale": "?"}, "a locale")])
def test_a_bad_zone_or_locale_is_refused_before_the_run(given, words):
    with pytest.raises(pykitchen.KettleError, match=words):
        pykitchen.run(job(shell("mark", "touch ran")), **given)
    assert not Path("ran").exists()


def test_later_changes_to_the_process_do_not_reach_a_run(monkeypatch, tmp_path):
    with Environment.of_process().entered():
        monkeypatch.setenv("KETTLE_HOME", "/elsewhere")
        monkeypatch.chdir("/")
        assert (system.kettle_folder(), system.install_folder()) == (tmp_path / "home/.kettle", tmp_path)


def test_a_thread_has_the_environment_of_its_run_or_none():
    seen = []
    stop = Stop()

    def look():
        seen.append(system.setting("OWN"))

    with Environment.of_process(options={"OWN": "yes"}).entered():
        threads.start(look).join()
        threads.later(0, look).join()
        threads.Task(look, "task").wait()
        with threads.Pool(1) as pool:
            pool.submit(look).result()
        with stop.calling(look):
            stranger = threading.Thread(target=stop.set)
            stranger.start()
            stranger.join()
        with ThreadPoolExecutor(1) as pool, pytest.raises(RuntimeError, match="belongs to no run"):
            pool.submit(look).result()
    assert seen == ["yes"] * 5
