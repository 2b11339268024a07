import http.server
import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from pykitchen.core.errors import Unsupported
from pykitchen.scripting.javascript import availability, scope, v8
from tests.support.kettle import entry, error, grid, job, rows, run, step, transformation, tuples
from tests.support.scripts import FAILS, cases, javascript
from tools import script_classes

NUMBERS = grid("id:Integer", range(1, 21))


def value(body):
    script = f"var r; try {{ r = String((function () {{ {body}\n}})()) }} catch (e) {{ r = '{FAILS}' }}"
    return rows(grid("id", ["1"]), javascript(script, "r"), batch_sizes=[1])[0][1]


@pytest.mark.parametrize(("source", "expected"), cases(Path(__file__).with_name("javascript.txt")))
def test_like_rhino(source, expected, java_options):
    java_options("-Duser.timezone=Europe/Paris")
    assert value(source if "return " in source else f"return {source}").replace("\n", "~") == expected


def test_one_scope_serves_all_rows_and_scripts():
    main = "var sum; sum = (sum || 0) + id * RATE; function twice(n) { return 2 * n }"
    end = "var last = createRowCopy(2); last[0] = null; last[1] = twice(sum); putRow(last)"
    script = javascript(main, "sum:Integer", start="const RATE = 10", end=end)
    assert rows(NUMBERS, script)[-2:] == [(20, 2100), (None, 4200)]


def test_variables_that_eval_declares_are_global():
    assert rows(grid("a", ["x"]), javascript("eval('var ' + a + ' = 5')", "x:Integer")) == [("x", 5)]


def test_values_that_json_cannot_hold_pass_both_ways():
    given = grid("n:Integer, s", [(2**63 - 1, 'a"\\\n😀'), (None, None)] * 10)
    script = "var exact = row[0], half = s && s.substring(0, 5), x = n ? -1 / 0 : 1.5, zero = String(1 / -0)"
    found = rows(given, javascript(script, "exact:Integer, half, x:Number"))
    assert found[:2] == [(2**63 - 1, 'a"\\\n😀', 2**63 - 1, 'a"\\\n?', float("-inf")), (None, None, None, None, 1.5)]


def test_put_rows_come_first_and_keep_the_cells_that_they_do_not_change():
    script = (
        "var k = 'own'; for (var i = 0; i < 9; i++) { var r = createRowCopy(3); r[1] = i; r[2] = 'put'; putRow(r) }"
    )
    found = rows(grid("big:Integer, i:Integer", [(2**62 + 1, -1)] * 2), javascript(script, "k"))
    assert found == [*((2**62 + 1, i, "put") for i in range(9)), (2**62 + 1, -1, "own")] * 2


def test_a_batch_that_is_run_in_pieces_keeps_its_rows_and_their_numbers(monkeypatch):
    monkeypatch.setattr("pykitchen.scripting.javascript.rows.PIECE_ROWS", 3)
    script = "var twice = 2 * id; trans_Status = id % 4 ? CONTINUE_TRANSFORMATION : SKIP_TRANSFORMATION"
    assert rows(NUMBERS, javascript(script, "twice:Integer")) == [(n, 2 * n) for n in range(1, 21) if n % 4]
    assert "Row 8" in error(NUMBERS, javascript("if (id == 8) throw 'no'; appendToFile('seen', id + ' ')"))
    assert Path("seen").read_text() == "1 2 3 4 5 6 7 "


def test_compatibility_values_change_their_fields():
    script = javascript(
        "var old = s.Clone().getString(); s.upper(); n.setValue(n.getInteger() + 1)", "old", compatible=True
    )
    assert rows(grid("s, n:Integer", [("a", 1), (None, None)]), script) == [("A", 2, "a"), (None, 1, None)]


def test_a_compatibility_value_with_null_put_into_it_is_null():
    script = javascript("s.replace('?', t.getString())", compatible=True)
    assert rows(grid("s, t", [("a?", "b"), ("a?", None)]), script) == [("ab", "b"), (None, None)]


@pytest.mark.parametrize(("status", "count"), [("SKIP", 19), ("ABORT", 4)])
def test_status(status, count):
    script = f"trans_Status = id == 5 ? {status}_TRANSFORMATION : CONTINUE_TRANSFORMATION"
    assert len(rows(NUMBERS, javascript(script))) == count


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("var v = 1;\nif (id == 3) missing();", ["Row 3", "missing is not defined", "line 2 of the script [main]"]),
        ("\n\nthrow 'no ' + id", ["Row 1", "no 1", "line 3"]),
        ("var v = 1;\nv = (id + ;", ["SyntaxError", "line 2"]),
        ("\nvar v = str2num('x')", ['Unparseable number: "x"', "line 2"]),
        ("var v = 'abc'", ["The variable [v]: [abc] does not fit the type Integer"]),
        ("var w = 1", ["does not set the variable [v]"]),
        ("function f() { f() } f()", ["call stack"]),
        ("var v = 1, trans_Status = ERROR_TRANSFORMATION", ["ERROR_TRANSFORMATION"]),
    ],
)
def test_errors_name_the_row_and_the_line(script, words):
    message = error(NUMBERS, javascript(script, "v:Integer"))
    assert all(word in message for word in words), message


def test_failing_rows_take_the_error_hop():
    steps = NUMBERS, javascript("if (id % 8 == 0) throw 'no'", name="js"), step("Dummy", "good"), step("Dummy", "bad")
    handling = {"source_step": "js", "target_step": "bad", "codes_valuename": "code"}
    assert rows(*steps, hops=["grid > js > good", "js > bad"], errors=[handling]) == [(8, "SCR-001"), (16, "SCR-001")]


def test_a_script_that_hoards_memory_fails_its_step_only(monkeypatch):
    monkeypatch.setattr(v8, "MAX_HEAP", 48 << 20)
    assert "holds more than 48 MB" in error(NUMBERS, javascript("for (var all = [];;) all.push({at: [all.length]})"))


def test_texts_longer_than_the_mailbox_reach_python_and_come_back():
    body = """var text = fillString("数", 400000), out = new java.io.FileWriter("big"); out.write(text); out.close();
        var line = new java.io.BufferedReader(new java.io.FileReader("big")).readLine();
        return loadFileContent("big") == text && line == text"""
    assert value(body) == "true"


def test_a_writer_that_is_left_open_loses_nothing():
    rows(NUMBERS, javascript("out.write(id + ',')", start="var out = new java.io.FileWriter('ids')"))
    assert Path("ids").read_text() == "".join(f"{n}," for n in range(1, 21))


def test_database():
    connection = {"name": "db", "type": "SQLITE", "database": str(Path("store.db").absolute())}
    script = """var db = new org.pentaho.di.core.database.Database(_step_, _step_.getTransMeta().findDatabase("db"));
        db.connect(); db.execStatements("create table t (a text); insert into t values ('x')");
        var r = db.getOneRow("select a from t").getString("a", "") + fireToDB("db", "select count(*) from t")[0][0]"""
    assert rows(grid("id", ["1"]), javascript(script, "r"), connections=[connection], batch_sizes=[1]) == [("1", "x1")]


def test_http():
    class Echo(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.headers["X-Name"].encode() + self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(b"HTTP/1.0 201 Made\r\n\r\n" + body)

    with http.server.HTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        body = f"""var c = new java.net.URL("http://127.0.0.1:{server.server_port}/").openConnection();
            c.setRequestProperty("X-Name", "n"); new java.io.OutputStreamWriter(c.getOutputStream()).write("é");
            return c.getResponseCode() + org.apache.commons.io.IOUtils.toString(c.getInputStream())"""
        assert value(body) == "201né"


def test_variables_reach_the_job_and_its_script_sees_the_rows():
    child = transformation(NUMBERS, javascript("setVariable('LAST', id, 'r')"), step("RowsToResult"), path="child.ktr")
    script = "previous_result.getRows().remove(0); parent_job.getVariable('LAST') == 20 && rows.length == 20"
    outcome = run(job(entry("TRANS", filename=str(child)), entry("EVAL", script=script)))
    assert tuples(outcome) == [(n,) for n in range(2, 21)]


@pytest.mark.parametrize(
    ("script", "holds"),
    [("true; if (false) false", True), ("var a = true", False), ("'false'", True), ("true; (", False)],
)
def test_the_entry_gives_the_last_value(script, holds):
    assert run(job(entry("EVAL", script=script))).ok == holds


@pytest.mark.parametrize(
    "change",
    [
        "var left = String.prototype.left = 1; function Date() {} Array.prototype.reverse = Math = 1",
        "left = XML.prettyIndent = 1",
        "Object.defineProperty(this, 'left', {value: 1})",
    ],
)
def test_runs_share_nothing(change):
    seen = (
        "[typeof left, typeof ''.left, new Date(0).getTime(), [Math.abs(-1)].reverse(), XML.prettyIndent, _entry_.name]"
    )
    second = entry("EVAL", "second", script=f"{seen} == 'undefined,undefined,0,1,2,second'")
    assert run(job(entry("EVAL", script=f"_entry_.getName(); {change}"), second)).ok


def test_a_loop_loads_the_runtime_once(monkeypatch):
    loads, runtime = [], scope.runtime()
    monkeypatch.setattr(scope, "runtime", lambda: loads.append(1) or runtime)
    child = transformation(NUMBERS, javascript("var n = (n || 0) + 1; setVariable('N', n, 'p')"), path="child.ktr")
    script = "var i = +parent_job.getVariable('I', '0') + 1; parent_job.setVariable('I', i); i < 5"
    entries = entry("EVAL", script=script), entry("TRANS", filename=str(child))
    last = entry("EVAL", "last", script="parent_job.getVariable('N') == 20")
    assert run(job(*entries, last, hops=["Start > EVAL > TRANS > EVAL !> last"])).ok
    assert len(loads) == 1


@pytest.mark.parametrize(
    ("script", "names"),
    [
        ("new org.jsoup.Jsoup()", ["org.jsoup.Jsoup"]),
        ("var h = new Packages.helper(); Packages.com.acme.Tool.run()", ["helper", "com.acme.Tool"]),
        ("var util = java.util; var c = util.Calendar.getInstance(); c.toInstant()", ["java.util.Calendar.toInstant"]),
        (
            "new java.io.File('a').toURI(); _step_.getTrans().getRepository()",
            ["java.io.File.toURI", "pykitchen.Trans.getRepository"],
        ),
        ("// org.jsoup.Jsoup\nvar a = 'com.acme.Tool' + net.toFixed(2) + org.substring(1)", []),
        ("var com = {Name: 1}; com.Name; var d = new java.util.Date(); d = new Date(); d.getFullYear()", []),
        ("new org.\u200bjsoup.Jsoup(", ["org.jsoup.Jsoup"]),
    ],
)
def test_missing_java_is_found_in_the_text(script, names):
    assert list(availability.missing(script)) == names


def test_missing_java_is_refused_before_anything_runs():
    first = entry("EVAL", "first", script="new java.io.File('ran').createNewFile()")
    with pytest.raises(Unsupported, match=r"org\.jsoup\.Jsoup"):
        run(job(first, entry("EVAL", script="org.jsoup.Jsoup.parse('')")))
    assert not Path("ran").exists()


def test_the_list_of_classes_is_the_runtimes():
    assert json.loads(script_classes.TARGET.read_bytes()) == script_classes.listed(), "run tools/script_classes.py"


def test_checking_starts_no_engine():
    code = "import sys; from pykitchen.steps.scripts import javascript as j; j.availability.check('java.io.File')"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'py_mini_racer' not in sys.modules"], check=True)


@pytest.mark.parametrize(
    "loop", ["for (;;) {}", "for (;;) try { java.lang.Thread.sleep(1e7) } catch (e) {}", "for (;;) putRow(row)"]
)
def test_an_endless_script_stops_on_sigterm(loop):
    path = transformation(NUMBERS, javascript(f"println('looping'); {loop}"), step("Dummy"))
    with subprocess.Popen([sys.executable, "-m", "pykitchen", "pan", f"-file={path}"], stdout=subprocess.PIPE) as pan:
        try:
            assert b"looping\n" in iter(pan.stdout.readline, b"")
            pan.send_signal(signal.SIGTERM)
            output = pan.communicate(timeout=60)[0]
        finally:
            pan.kill()
    assert pan.returncode > 0
    assert b"Finished processing" in output, "the step was left running"


def test_a_number_in_a_text_cell_is_a_java_double():
    script = "var r = createRowCopy(2); r[0] = 1; r[1] = 2.5; putRow(r); var k = 3"
    assert rows(grid("s", "a"), javascript(script, "k")) == [("1.0", "2.5"), ("a", "3")]


def test_an_entry_sees_the_history_of_its_job():
    script = """var ends = parent_job.getJobEntryResults(), last = ends.get(1);
        var seen = [parent_job.getErrors(), ends.size(), last.getJobEntryName(), last.getResult().getResult()];
        seen == '1,2,bad,false'"""
    entries = entry("EVAL", "bad", script="throw 'no'"), entry("EVAL", "ask", script=script)
    assert run(job(*entries, hops=["Start > bad *> ask"])).ok


@pytest.mark.parametrize(
    ("script", "named"),
    [("o.toSource()", "toSource"), ("Array.slice(a, 1)", "Array.slice"), ("[x for each (x in a)]", "comprehensions")],
)
def test_extensions_of_rhino_are_refused_by_name(script, named):
    with pytest.raises(Unsupported, match=named):
        availability.check(script)


def test_an_extension_that_is_tested_for_defined_or_only_mentioned_runs():
    script = "function uneval(a) { return a } var r = uneval(s.toSource ? s.toSource() : 'Iterator(') // isXMLName(a)"
    assert rows(grid("s", "a"), javascript(script, "r")) == [("a", "Iterator(")]


def test_the_bytes_of_a_compatibility_value_are_latin_1_where_that_loses_nothing():
    script = javascript("var size = s.getBytes().length", "size:Integer", compatible=True)
    assert rows(grid("s", ["é", "中"]), script) == [("é", 1), ("中", 3)]


def test_what_a_script_logs_keeps_its_order_with_what_it_prints(capsys):
    long = "é" * 20_000  # so that the notes run out of room
    script = f"writeToLog('m', id + '{long}'); if (id % 7 == 0) println('printed ' + id)"
    assert run(transformation(NUMBERS, javascript(script)), level="Minimal").ok
    shown = [line.rpartition(" - ")[2] for line in capsys.readouterr().out.splitlines()]
    expected = [line for id in range(1, 21) for line in [f"{id}{long}", f"printed {id}"][: 1 if id % 7 else 2]]
    assert shown == expected


def test_each_error_that_a_script_logs_is_one_of_the_outcome_and_shows_no_password():
    script = "writeToLog('e', (id == 3 ? 'password=sesame' : 'bad ' + id) + '\\nmore')"
    errors = run(transformation(NUMBERS, javascript(script))).errors
    assert errors == ["password=***" if id == 3 else f"bad {id}" for id in range(1, 21)]


def test_a_script_that_hangs_shows_what_it_has_logged():
    path = transformation(NUMBERS, javascript("writeToLog('m', 'at ' + id); while (id == 20);"))
    command = [sys.executable, "-c", "from pykitchen.cli import pan; pan()", f"-file={path}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any(line.endswith("at 20\n") for line in process.stdout)
        finally:
            process.kill()


def test_texts_and_numbers_keep_their_rows_over_many_lines_of_a_piece():
    script = "var t = id % 3 ? 'n' + id : null, x = id == 600 ? NaN : id; trans_Status = id % 250 ? 0 : 1"
    found = rows(grid("id:Integer", range(800)), javascript(script, "t, x:Number"), batch_sizes=[50_000])
    expected = [(id, f"n{id}" if id % 3 else None, float("nan" if id == 600 else id)) for id in range(800) if id % 250]
    assert repr(found) == repr(expected)
