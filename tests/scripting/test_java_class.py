import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

from pykitchen.core import system
from pykitchen.scripting.jvm import sources
from tests.support.kettle import error, grid, job, rows, run, step, transformation
from tests.support.recorded import SIZES
from tests.support.scripts import javascript
from tests.support.servers import program

LOOP = """
public boolean processRow(StepMetaInterface smi, StepDataInterface sdi) throws KettleException {
  Object[] r = getRow();
  if (r == null) { setOutputDone(); return false; }
  r = createOutputRow(r, data.outputRowMeta.size());
  BODY
  return true;
}"""


def java_class(body, head="", **settings):
    main = {
        "class_type": "TRANSFORM_CLASS",
        "class_name": "Processor",
        "class_source": head + LOOP.replace("BODY", body),
    }
    added = {"field": {"field_name": "result", "field_type": "String"}}
    return step(
        "UserDefinedJavaClass",
        "java",
        definitions={"definition": main},
        fields=added,
        clear_result_fields=False,
        **settings,
    )


def test_every_type_passes_unchanged():
    layout = "s, n:Integer, x:Number, b:BigNumber, f:Boolean, d:Date:yyyy-MM-dd"
    layout += ", t:Timestamp:yyyy-MM-dd HH:mm:ss.SSSSSS, y:Binary"
    full = 'a\tb\n"\\N 数😀', -(2**63), 0.1, "-1.50", "Y", "1500-02-03", "1969-12-31 23:59:59.000001", "é"
    given = grid(layout, [full, [None] * 8] * 10)
    body = 'get(Fields.Out, "result").setValue(r, get(Fields.In, "t").getString(r)); putRow(data.outputRowMeta, r);'
    assert rows(given, java_class(body)) == [(*row, row[6] and full[6]) for row in rows(given)]


def test_static_fields_last_for_a_run_and_reach_no_other():
    counting = java_class('getTrans().getParentJob().setVariable("N", "" + ++runs);', "static int runs;")
    path = transformation(grid("n", ["1"]), counting)
    entries = [step("TRANS", name, filename=path) for name in "abc"]
    for _ in range(2):
        assert run(job(*entries, step("EVAL", script='parent_job.getVariable("N") == "3"'))).ok


def test_info_target_and_error_hops():
    body = """
      if (first) for (Object[] p; (p = getRowFrom(findInfoRowSet("p"))) != null;) known.add(p[0]);
      first = false;
      r[1] = getParameter("WORD");
      if (known.contains(r[0])) putRowTo(data.outputRowMeta, r, findTargetRowSet("t"));
      else putError(data.outputRowMeta, r, 1, "no", "n", "E1");"""
    java = java_class(
        body,
        "import java.util.*; Set known = new HashSet();",
        info_steps={"info_step": {"step_tag": "p", "step_name": "primes"}},
        target_steps={"target_step": {"step_tag": "t", "step_name": "good"}},
        usage_parameters={"usage_parameter": {"parameter_tag": "WORD", "parameter_value": "${W}!"}},
    )
    steps = grid("n:Integer", [1, 2, 3, 4]), grid("p:Integer", [2, 3], "primes"), java
    options = {
        "hops": ["grid > java > good", "primes > java > bad"],
        "errors": [{"source_step": "java", "target_step": "bad", "codes_valuename": "code"}],
        "parameters": {"W": "w"},
    }
    assert rows(*steps, step("Dummy", "bad"), step("Dummy", "good"), **options) == [(2, "w!"), (3, "w!")]
    assert rows(*steps, step("Dummy", "good"), step("Dummy", "bad"), **options) == [(1, "w!", "E1"), (4, "w!", "E1")]


def test_failures():
    body = """switch ((String) r[0]) {
      case "throw": Integer.parseInt("x"); break;
      case "exit": System.exit(4); break;
      default: r[1] = "a"; r[2] = 1; putRow(data.outputRowMeta, r); }"""
    expected = {
        "throw": '"x" (line 7 of the class Processor)',
        "exit": "status 4",
        "fit": "does not fit the Integer field [n]",
    }
    for how, words in expected.items():
        assert words in error(grid("how, n:Integer", [(how, 1)]), java_class(body))
    assert "Processor.java:6: error" in error(grid("n", ["1"]), java_class("int n = ;"))


def test_the_users_jars_are_used():
    javac = program("javac", "apt-get install default-jdk-headless")
    Path("Tool.java").write_text('package acme; public class Tool { public static String name() { return "tool"; } }')
    subprocess.run([javac, "-d", ".", "Tool.java"], check=True)
    java = java_class("r[1] = Tool.name(); putRow(data.outputRowMeta, r);", "import acme.Tool;")
    assert sources.missing("import acme.Tool;") == ("acme.Tool",)
    Path("lib").mkdir()
    with zipfile.ZipFile("lib/tool.jar", "w") as jar:
        jar.write("acme/Tool.class")
    system.reload()
    assert rows(grid("n", ["1"]), java, batch_sizes=[1]) == [("1", "tool")]


def test_an_endless_class_is_told_to_stop_and_does_not_hold_up_the_end(tmp_path):
    head = f"""public void stopRunning(StepMetaInterface smi, StepDataInterface sdi) {{
      new java.io.File("{tmp_path.as_posix()}/told").mkdir(); }}"""
    endless = java_class("putRow(data.outputRowMeta, r); setOutputDone(); while (r != null) Thread.yield();", head)
    assert not run(transformation(grid("n", ["1"]), endless, step("Abort"))).ok
    assert (tmp_path / "told").exists()


def test_what_the_row_api_lacks_is_named():
    body = "Database db; db.connect(); db.lockTables(null); getTrans().getRepository(); getStatus(); own();"
    body += "new Thread() { public void run() { getId(); } };"
    head = "import org.pentaho.di.core.plugins.PluginRegistry; import org.pentaho.di.job.*; void own() {}"
    expected = {"org.pentaho.di.core.plugins.PluginRegistry", "lockTables()", "getRepository()", "getStatus()"}
    assert set(sources.missing(head + LOOP.replace("BODY", body))) == expected


def test_an_added_field_has_its_length_and_precision():
    added = {"field_name": "result", "field_type": "Number", "field_length": 7, "field_precision": 2}
    tested = java_class("putRow(data.outputRowMeta, r);") | {"fields": {"field": added}}
    assert rows(grid("a", "x"), tested, *SIZES, batch_sizes=[7])[-1] == ("result", 7, 2)


def test_an_empty_text_stays_empty():
    body = 'r[1] = ""; putRow(data.outputRowMeta, r);'
    asking = javascript("var isNull = result === null", "isNull:Boolean")
    assert rows(grid("n", ["1"]), java_class(body), asking, batch_sizes=[1])[0][-1] is False


def test_a_block_may_catch_what_it_cannot_throw():
    body = 'try { r[1] = "x"; } catch (java.io.IOException never) {} putRow(data.outputRowMeta, r);'
    assert rows(grid("n", ["1"]), java_class(body), batch_sizes=[1]) == [("1", "x")]


@pytest.mark.skipif(os.name == "nt", reason="sends a signal")
def test_pan_works_in_the_installation_folder_and_ends_on_a_signal(tmp_path):
    body = 'new java.io.File("begun").mkdir(); while (r != null) Thread.yield();'
    path = transformation(grid("n", ["1"]), java_class(body))
    (tmp_path / "install").mkdir()
    command = [sys.executable, "-c", "from pykitchen.cli import pan; pan()", f"-file={path}"]
    with subprocess.Popen(command, env=os.environ | {"PYKITCHEN_INSTALL_DIR": "install"}) as pan:
        while not (tmp_path / "install/begun").exists():
            assert pan.poll() is None
            time.sleep(0.05)
        pan.terminate()
        assert pan.wait(30) == 128 + signal.SIGTERM
