import json
from pathlib import Path

from lxml import etree

from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, step, transformation

HERE = "${Internal.Entry.Current.Directory}"


def problems(*words):
    done = pykitchen("check", "--json", *words)
    report = json.loads(done.stdout)
    return (
        done.returncode,
        report,
        {f["path"]: (f["supported"], {p["kind"] for p in f["problems"]}) for f in report["files"]},
    )


def test_each_file_is_judged_by_what_it_would_itself_run():
    transformation(grid("a", []), step("Nonsense"), path="bad.ktr")
    transformation(grid("a", []), step("TextFileOutput", file={"name": "D:\\out\\${DAY}"}), path="windows.ktr")
    job(entry("TRANS", "a", filename=f"{HERE}/BAD.KTR"), entry("TRANS", "b", filename=f"{HERE}/gone.ktr"))
    Path("cut.kjb").write_text("<job>")
    code, _, files = problems(".")
    assert code == 1
    assert files == {
        "bad.ktr": (False, {"unsupported"}),
        "cut.kjb": (False, {"unreadable"}),
        "main.kjb": (True, {"missing sub-file"}),
        "windows.ktr": (True, {"windows", "undefined variable", "default charset"}),
    }
    assert "     1  The step type [Nonsense] is not supported" in pykitchen("check", ".").stdout
    assert problems("main.kjb")[0] == 1


def test_connect_logs_in_and_writes_nothing(postgresql):
    postgresql("create table t (id int)")
    good = postgresql.connection(attributes={"SQL_CONNECT": "insert into t values (1)"})
    uses = [entry("SQL", name, connection=name, sql="insert into t values (2)") for name in ("db", "wrong")]
    path = job(*uses, connections=[good, postgresql.connection("wrong", password="nope")])
    assert problems(path)[0] == 0
    code, report, _ = problems(path, "--connect")
    assert (code, [login["error"] is None for login in report["logins"]]) == (1, [True, False])
    assert postgresql("select * from t") == []


def test_a_graph_is_laid_out_as_in_spoon():
    steps = grid("a", [], "<b>订单</b>", GUI={"xloc": 30, "yloc": 70}), step("Dummy", GUI={"xloc": 200, "yloc": 70})
    svg = etree.fromstring(pykitchen("graph", transformation(*steps)).stdout)
    boxes = [box.getparent().get("transform") for box in svg.findall(".//{*}rect[@class='box']")]
    assert boxes == ["translate(34 80)", "translate(230 80)"]
    assert "<b>订单</b>" in svg.itertext()
    assert len(svg.findall(".//{*}line")) == 1


def test_a_preview_runs_only_what_feeds_the_step():
    endless = step(
        "RowGenerator", "rows", limit=10**12, fields={"field": {"name": "城市", "type": "String", "nullif": "[b]x"}}
    )
    path = transformation(endless, step("Dummy"), step("TextFileOutput", file={"name": "out"}), step("Dummy", "last"))
    shown = pykitchen("preview", path, "--step", "Dummy", "--rows", 3)
    assert (shown.stdout.split()[:2], shown.stdout.count("[b]x"), shown.stderr) == (["城市", "String"], 3, "")
    refused = pykitchen("preview", path, "--step", "last")
    assert (refused.returncode, "may write something: TextFileOutput" in refused.stderr) == (2, True)
    assert not Path("out").exists()
