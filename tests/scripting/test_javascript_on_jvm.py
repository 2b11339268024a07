"""Scripts that use the JDK and the user's jars."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from pykitchen.core import system
from pykitchen.core.errors import NotInstalled, Unsupported
from pykitchen.scripting import reach
from pykitchen.scripting.javascript import availability
from tests.support.kettle import entry, error, grid, job, rows, run, step, transformation, tuples
from tests.support.scripts import FAILS, calculation, cases, javascript
from tests.support.servers import program

TOOL = """package acme;
public class Tool {
  public static String kind(int value) { return "int"; }
  public static String kind(String value) { return "String"; }
  public static String kind(java.util.Date value) { return "Date"; }
  public static long id() { return 9007199254740993L; }
  public static String first(java.io.Reader reader) throws Exception { return "" + (char) reader.read(); }
  public static void speak() { System.out.println("from the jar"); }
}"""


@pytest.fixture
def tool():
    Path("Tool.java").write_text(TOOL)
    subprocess.run([program("javac", "apt-get install default-jdk-headless"), "-d", ".", "Tool.java"], check=True)
    Path("lib").mkdir()
    with zipfile.ZipFile("lib/tool.jar", "w") as jar:
        jar.write("acme/Tool.class")
    system.reload()


def test_like_rhino(java_options):
    java_options("-Duser.timezone=UTC")
    expected = dict(case.values for case in cases(Path(__file__).with_name("javascript_on_jvm.txt")))
    lines = ["var seen = {};"]
    for source in expected:
        body = source if "return " in source else f"return {source}"
        key = json.dumps(source)
        lines.append(
            f"try {{ seen[{key}] = String((function () {{ {body} }})()) }} catch (e) {{ seen[{key}] = '{FAILS}' }}"
        )
    script = javascript("\n".join([*lines, "var all = JSON.stringify(seen)"]), "all")
    given = grid("n:Integer, text, day:Date:yyyy-MM-dd, flag:Boolean", [(3, "abé", "2021-03-05", "Y")])
    assert json.loads(rows(given, script, batch_sizes=[1])[0][-1]) == expected


def test_the_users_jar(tool, capsys):
    main = """var Tool = Packages.acme.Tool; Tool.speak();
      var kinds = [Tool.kind(1), Tool.kind("1"), Tool.kind(new Date()), Tool.first(new java.io.StringReader(a))].join();
      var id = Tool.id()"""
    found = rows(grid("a", ["x"]), javascript(main, "kinds, id:Integer"), batch_sizes=[1])
    assert found == [("x", "int,String,Date,x", 9007199254740993)]
    assert "from the jar" in capsys.readouterr().out
    assert run(job(entry("EVAL", script="with (JavaImporter(Packages.acme)) Tool.kind(1) == 'int'"))).ok


def test_an_exception_names_its_row_and_line():
    script = javascript("var a;\nvar day = java.time.LocalDate.parse(String(text))")
    message = error(grid("text", ["2021-03-05", "never"]), script)
    assert all(part in message for part in ("Row 2", "DateTimeParseException", "line 2 of the script [main]"))


def test_a_scope_that_has_used_the_jvm_serves_a_script_that_does_not():
    with_jvm = entry(
        "EVAL", "with", script="java.time.Year.of(2020).isLeap() && new java.lang.String('a').chars() != null"
    )
    without = entry("EVAL", "without", script="Array.isArray(new java.lang.String('a,b').split(','))")
    assert run(job(with_jvm, without)).ok


def test_objects_that_a_script_drops_leave_the_jvm():
    main = """if (id == 1) var first = new java.lang.ref.WeakReference(new java.util.BitSet());
      if (id % 500 == 0) java.lang.System.gc();
      var gone = id == 5000 && first.get() == null"""
    assert rows(grid("id:Integer", range(1, 5001)), javascript(main, "gone:Boolean"), batch_sizes=[5000])[-1][1]


def test_a_call_that_never_returns_does_not_hold_up_the_end():
    waiting = javascript("new java.util.concurrent.Semaphore(0).acquireUninterruptibly()", name="waits")
    steps = (
        grid("a", ["1"], distribute=False),
        waiting,
        step("Delay", timeout=500, scaletime="milliseconds"),
        step("Abort"),
    )
    assert not run(transformation(*steps, hops=["grid > waits", "grid > Delay > Abort"])).ok


def test_a_database_gives_its_connection(sqlite):
    main = """var trans = _step_.getTrans();
      var db = new org.pentaho.di.core.database.Database(trans, trans.findDatabase("db"));
      db.connect();
      var statement = db.getConnection().prepareStatement("select ? || '!' as word");
      statement.setString(1, a);
      var found = statement.executeQuery();
      var word = found.next() && found.getString("word");
      db.disconnect()"""
    steps = grid("a", ["x", "y"]), javascript(main, "word")
    assert rows(*steps, connections=[sqlite.connection()], batch_sizes=[7]) == [("x", "x!"), ("y", "y!")]


@pytest.mark.parametrize(
    ("script", "kind", "words"),
    [
        ("org.jsoup.Jsoup.parse('')", NotInstalled, r"in no jar: org\.jsoup\.Jsoup\. Put the jar in"),
        ("with (JavaImporter(org.jsoup)) Jsoup.parse('')", NotInstalled, r"in no jar: org\.jsoup\.\*"),
        (
            "java.util.TimeZone.setDefault(java.util.TimeZone.getTimeZone('Asia/Seoul'))",
            NotInstalled,
            "timezone=Asia/Seoul",
        ),
        ("new org.pentaho.di.trans.TransMeta()", Unsupported, r"not available: org\.pentaho\.di\.trans\.TransMeta"),
        ("java.lang.System.exit(1)", Unsupported, r"not available: java\.lang\.System\.exit"),
    ],
)
def test_what_is_lacking_is_told_with_its_remedy(script, kind, words):
    with pytest.raises(Unsupported, match=words) as raised:
        availability.check(script)
    assert raised.type is kind


def test_real_java_may_do_anything():
    assert reach.javascript_may_write("new java.util.logging.FileHandler('log')")
    assert reach.javascript_may_write("com.acme.Tool.run()")
    assert reach.javascript_may_write("org.apache.commons.io.FileUtils.forceDelete(file)")
    assert not reach.javascript_may_write("new java.util.Date(); org.apache.commons.lang.StringUtils.trim(a)")


def test_a_missing_jdk_is_told_before_the_run(monkeypatch, tmp_path):
    for name in ("JAVA_HOME", "PENTAHO_JAVA_HOME", "PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    with pytest.raises(Unsupported, match=r"java\.time\.Year needs a JDK.*holds no JVM"):
        run(job(entry("EVAL", script="java.time.Year.of(2020).isLeap()")))


def test_a_script_that_our_classes_serve_never_imports_jpype():
    script = "with (JavaImporter(java.util)) var size = new ArrayList().size() + Name.length"
    path = transformation(grid("Name", ["x"]), javascript(script, "size"))
    code = f"import sys, pykitchen; assert pykitchen.run({str(path)!r}).ok; assert 'jpype' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_what_needs_no_jvm_counters_attributes_and_a_connections_url():
    Path("a").write_text("x")
    os.utime("a", (10**9, 10**9))
    main = """var file = java.nio.file;
      if (id == 1) file.Files.copy(file.Paths.get("a"), file.Paths.get("b"), file.StandardCopyOption.COPY_ATTRIBUTES);
      _step_.incrementLinesUpdated();
      var said = _step_.incrementLinesRejected() + " " + _step_.getTrans().findDatabase("db").getURL()"""
    assert not availability.needs_jvm(main)
    connection = {"name": "db", "type": "POSTGRESQL", "server": "db.invalid", "port": "5432", "database": "sales"}
    steps = grid("id:Integer", [1, 2]), javascript(main, "said", name="script"), step("RowsToResult")
    outcome = run(transformation(*steps, connections=[connection]), 1)
    assert tuples(outcome)[-1] == (2, "2 jdbc:postgresql://db.invalid:5432/sales")
    assert (outcome.counts["main", "script"].updated, outcome.counts["main", "script"].rejected) == (2, 2)
    assert os.path.getmtime("b") == 10**9


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")
def test_an_expression_can_ask_for_the_free_memory():
    asking = calculation("Janino", "org.pentaho.di.core.Const.getPercentageFreeMemory()", "Integer")
    share = os.sysconf("SC_AVPHYS_PAGES") / os.sysconf("SC_PHYS_PAGES")
    assert rows(grid("a", ["x"]), asking, batch_sizes=[1])[0][1] == pytest.approx(100 * share, abs=15)
