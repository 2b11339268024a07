import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from pykitchen.core import system
from pykitchen.model.passwords import encrypt
from tests.support.carte import carte, noting, process_waiting_for, seen, waiting
from tests.support.entries import giving_rows
from tests.support.kettle import entry, fields, grid, job, run, step, transformation, tuples, xml_text
from tests.support.servers import free_port

HERE = "${Internal.Entry.Current.Directory}"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with carte(tmp_path_factory.mktemp("carte"), OPT="-DWHERE=there") as running:
        yield running


def remote(path, **settings):
    return entry("JOB" if path.suffix == ".kjb" else "TRANS", filename=path, **{"slave_server_name": "far"} | settings)


def calling(server, *entries, **settings):
    return job(*entries, **{"slaveservers": server.as_slave()} | settings)


def telling_where():
    return job(noting("${WHERE}"), path="called.kjb")


def test_a_job_runs_there_with_parameters_and_variables_and_finds_its_neighbours(server):
    job(noting("${WHERE} ${P} ${V}"), path="inner.kjb")
    called = job(entry("JOB", filename=f"{HERE}/inner.kjb"), parameters={"P": "default"}, path="called.kjb")
    given = {"parameter": {"name": "P", "value": "<p>"}}
    assert run(calling(server, remote(called, parameters=given), parameters={"V": "v"})).ok
    assert seen() == ["there <p> v"]


def test_result_rows_go_to_a_transformation_and_come_back(server):
    layout = "id:Integer, day:Date:yyyy-MM-dd"
    where = step("GetVariable", fields={"field": {"name": "where", "variable": "${WHERE}", "type": "String"}})
    called = transformation(
        step("RowsFromResult", fields=fields(layout)), where, step("RowsToResult"), path="called.ktr"
    )
    giving = giving_rows(layout, [(1, "2024-02-29"), (2, None)])
    here = tuples(run(job(giving)))
    assert tuples(run(calling(server, giving, remote(called)))) == [(*row, "there") for row in here]
    assert tuples(run(calling(server, giving, remote(called, suppress_result_data=True)))) == here


def test_arguments_and_the_batch_id_travel(server):
    facts = {"field": [{"name": "a", "type": "command line argument 1"}, {"name": "b", "type": "job batch ID"}]}
    called = transformation(step("SystemInfo", fields=facts), step("RowsToResult"), path="called.ktr")
    assert tuples(run(calling(server, remote(called, argument0="first"), pass_batchid=True))) == [("first", -1)]


def test_with_an_export_all_that_is_called_travels(server):
    gone = entry("DELETE_FILE", filename=Path("inner.kjb").absolute())
    inner = job(noting("${WHERE}"), path="inner.kjb")
    called = job(gone, entry("JOB", filename=inner), path="called.kjb")
    assert run(calling(server, remote(called, pass_export=True))).ok
    assert seen() == ["there"]


def test_a_failure_there_is_told_here_and_its_log_is_kept(server):
    called = job(entry("ABORT", message="No stock"), path="called.kjb")
    outcome = run(calling(server, remote(called, set_logfile=True, logfile="own.log", loglevel="Basic")))
    assert not outcome.ok
    assert outcome.errors == ["[called] has failed on [far]."]
    assert "called - Starting entry [ABORT]" in Path("own.log").read_text()


def test_the_server_judges_what_it_supports(server):
    called = transformation(grid("a", ["1"]), step("NoSuchStep"), path="called.ktr")
    outcome = run(calling(server, noting("ran"), remote(called)))
    assert seen() == ["ran"]
    assert "has answered prepareExec with an error" in outcome.errors[0]


def test_what_is_not_waited_for_runs_on(server):
    called = job(waiting(), noting("later"), path="called.kjb")
    assert run(calling(server, remote(called, wait_until_finished=False))).ok
    process_waiting_for()
    Path("go").touch()
    server.ended([*server.listed()][-1])
    assert seen() == ["later"]


def test_a_stop_is_passed_on(server):
    path = calling(server, remote(job(waiting(), noting("later"), path="called.kjb")))
    with subprocess.Popen([sys.executable, "-m", "pykitchen", f"-file={path}"], stdout=subprocess.DEVNULL) as kitchen:
        process_waiting_for()
        kitchen.send_signal(signal.SIGTERM)
    assert server.ended([*server.listed()][-1])["status_desc"] == "Stopped"
    assert seen() == []


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"password": "wrong"}, "refused the login"), ({"name": "other"}, "is defined neither"), ({"port": 0}, "refused")],
)
def test_a_server_that_cannot_be_used_fails_the_entry(server, changes, message):
    changes = {name: value or free_port() for name, value in changes.items()}
    outcome = run(job(remote(telling_where()), slaveservers=server.as_slave(**changes)))
    assert message in outcome.errors[0]
    assert seen() == []


@pytest.mark.parametrize(("kind", "after"), [(job, []), (transformation, ["failure hop"])])
def test_only_a_job_that_cannot_be_sent_stops_its_caller(server, kind, after):
    sending = remote(kind(path="called.kjb" if kind is job else "called.ktr"))
    hops = [f"Start > {sending['name']} !> note"]
    run(job(sending, noting("failure hop"), hops=hops, slaveservers=server.as_slave(password="wrong")))
    assert seen() == after


def test_a_shared_server_replaces_the_jobs_own(server):
    system.kettle_folder().mkdir(parents=True)
    shared = server.as_slave(port="${PORT}", password=encrypt(server.login.partition(":")[2]))
    (system.kettle_folder() / "shared.xml").write_bytes(xml_text("sharedobjects", shared))
    path = job(remote(telling_where()), slaveservers=server.as_slave(password="old"), parameters={"PORT": server.port})
    assert run(path).ok
    assert seen() == ["there"]


def embedded(**values):
    element = json.dumps({"children": [{"id": name, "value": value} for name, value in values.items()]})
    name = '{"_":"Embedded MetaStore Elements","namespace":"pentaho","type":"Default Run Configuration"}'
    return {"group": {"name": name, "attribute": {"key": "Night", "value": element}}}


def test_a_run_configuration_comes_from_the_metastore_or_else_from_the_job(server, tmp_path):
    night = remote(telling_where(), slave_server_name="", run_configuration="Night")
    path = calling(server, night, attributes=embedded(remote="Y", server="far", sendResources="Y"))
    properties = {"PENTAHO_METASTORE_FOLDER": str(tmp_path)}
    assert run(path, properties=properties).ok
    folder = Path("metastore/pentaho/Default Run Configuration")
    folder.mkdir(parents=True)
    values = [{"id": "name", "value": "Night"}, {"id": "local", "value": "Y"}, {"id": "server", "value": "far"}]
    (folder / "Night.xml").write_bytes(xml_text("element", {"children": {"child": values}}))
    assert run(path, properties=properties).ok
    assert seen() == ["there", "${WHERE}"]


def test_the_local_run_configuration_beats_a_servers_name(server):
    assert run(calling(server, remote(telling_where(), run_configuration="Pentaho local"))).ok
    assert seen() == ["${WHERE}"]
