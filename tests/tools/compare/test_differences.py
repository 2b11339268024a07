"""Faults are planted in the stand-in for Kettle, and compare must find each, and only those."""

import pytest
import xlwt

from pykitchen.model.library import Library
from pykitchen.storage import LocalFile
from pykitchen.tools.compare import passes
from tests.support.kettle import entry, fields, grid, job, run, step, transformation
from tests.support.smtp import smtp
from tests.tools.compare.flows import above, called, constant, people, table_input, table_output, text_output


@pytest.fixture
def nightly(sqlite, tmp_path):
    """Loads a table, and then exports it."""
    sqlite("create table people (id int, name text, region text)", "create table idle (id int)")
    connections = [sqlite.connection()]
    steps = people(), above("id", 0, "region"), constant("region", "north"), table_output("people")
    load = called(*steps, connections=connections)
    steps = table_input("select id, name from people"), constant("note", "<b>"), text_output(tmp_path / "out/people")
    return job(load, called(*steps, name="unload", connections=connections))


def differences(report):
    return {name: each for name, each in report["findings"].items() if each["status"] == "different"}


def has_passed(path):
    return passes.has_passed([Library().load(LocalFile(path))])


def test_a_wrong_cell_is_shown_with_its_step_and_takes_the_pass_away(compare, nightly, sqlite):
    done = compare(nightly)
    assert done.returncode == 0, done.stdout
    assert f"same           table {sqlite.name}: people: 3 rows" in done.stdout
    assert "unchanged      1 table" in done.stdout
    assert "Kettle took" in done.stdout
    assert has_passed(nightly)

    compare.plant("north", "south")
    (table,) = differences(compare.job(nightly)).values()
    assert (table["only_kettle"], table["only_pykitchen"]) == (3, 3)
    assert table["examples"][0] == {"kettle": ["1", "'Ann'", "'south'"], "pykitchen": ["1", "'Ann'", "'north'"]}
    assert table["cause"]["step"] == "region"
    assert not has_passed(nightly)


def test_a_missing_row_is_traced_to_its_step_also_from_the_file_that_it_spoils(compare, nightly):
    compare.plant("<text>0</text>", "<text>1</text>")
    table, file = differences(compare.job(nightly)).values()
    assert (table["kettle_rows"], table["pykitchen_rows"]) == (2, 3)
    assert table["examples"] == [{"kettle": None, "pykitchen": ["1", "'Ann'", "'north'"]}]
    assert (table["cause"]["step"], file["cause"]["step"]) == ("filter", "filter")


def test_a_wrong_file_is_blamed_on_its_writer_and_the_page_escapes_its_rows(compare, nightly, tmp_path):
    compare.plant("<separator>;", "<separator>,")
    done = compare(nightly, "--html", "report.html")
    assert done.returncode == 1
    assert f"different      file {tmp_path}/out/people.csv" in done.stdout
    assert f"[export] in {tmp_path}/unload.ktr. It gets the same rows, but writes others" in done.stdout
    page = (tmp_path / "report.html").read_text()
    assert "1;Ann;&lt;b&gt;" in page
    assert "1,Ann,&lt;b&gt;" in page


def test_clocks_and_random_values_raise_no_alarm_and_hide_no_fault(compare, sqlite, tmp_path):
    sqlite("create table people (id int, name text, region text, at text, token text)")
    clock = step("SystemInfo", fields={"field": [{"name": "at", "type": "system date (variable)"}]})
    token = step("RandomValue", fields={"field": [{"name": "token", "type": "random uuid4"}]})
    stamped = text_output(tmp_path / "people", SpecifyFormat=True, date_time_format="_HHmmssSSS")
    steps = people(), constant("region", "north"), clock, token, table_output("people"), stamped
    flow = transformation(*steps, connections=[sqlite.connection()])
    report = compare.job(flow)
    assert report["verdict"] == "same"
    assert list(report["findings"][f"{sqlite.name}: people"]["not_comparable"]) == ["at", "token"]
    assert list(report["findings"][f"{tmp_path}/people_#.csv"]["not_comparable"]) == ["field 4", "field 5"]

    compare.plant("north", "south")
    assert len(differences(compare.job(flow, "--no-trace"))) == 2


def test_a_merge_join_of_unsorted_rows_is_named_as_deliberate(compare, tmp_path):
    keys = {"keys_1": {"key": "id"}, "keys_2": {"key": "id"}}
    join = step("MergeJoin", "join", join_type="FULL OUTER", step1="people", step2="unsorted", **keys)
    steps = people(), grid("id:Integer", [3, 1], name="unsorted"), join, text_output(tmp_path / "joined")
    flow = transformation(*steps, hops=["people > join > export", "unsorted > join"])
    compare.plant("FULL OUTER", "INNER")
    (file,) = differences(compare.job(flow)).values()
    assert file["cause"]["step"] == "join"
    assert file["cause"]["on_purpose"] == "an input that is not sorted is sorted first"


def test_an_exit_code_and_a_mail_that_differ(compare):
    with smtp() as mailbox:
        mail = entry("MAIL", "tell", **mailbox.settings(subject="Done", comment="All is well"))
        check = entry("FILE_EXISTS", "check", filename="${Internal.Entry.Current.Directory}/main.kjb")
        nightly = job(mail, check)
        compare.plant("All is well", "All is lost")
        letter = compare.job(nightly)["findings"]["Done, to ops@example.com"]
        assert letter["examples"] == [{"kettle": ["All is lost"], "pykitchen": ["All is well"]}]
        assert letter["cause"]["step"] == "tell"
        compare.plant("main.kjb", "none.kjb")
        assert list(differences(compare.job(nightly))) == ["exit code"]
    assert not mailbox.messages


def test_a_job_that_fails_in_both_engines_proves_nothing(compare):
    report = compare.job(job(entry("ABORT", message="No input today")))
    assert report["verdict"] == "unproven"
    assert "No input today" in report["reason"]


def test_pykitchen_gets_what_the_start_scripts_set_up(compare, tmp_path):
    (tmp_path / "prod/.kettle").mkdir(parents=True)
    (tmp_path / "prod/.kettle/kettle.properties").write_text(f"OUT={tmp_path}/prod/people\n")
    compare.set_up(f"export KETTLE_HOME={tmp_path}/prod")
    report = compare.job(transformation(people(), text_output("${OUT}")))
    assert report["findings"][f"{tmp_path}/prod/people.csv"]["status"] == "same"


def test_jxl_reading_accents_says_that_it_differs_on_purpose(capsys):
    book = xlwt.Workbook()
    book.add_sheet("one").write(0, 0, "più")
    book.save("in.xls")
    settings = {"file": {"name": "in.xls"}, "fields": fields("word:String"), "spreadsheet_type": "JXL"}
    assert run(transformation(step("ExcelInput", **settings)), level="Detailed").ok
    assert "ExcelInput.0 - Unlike Kettle, accented text is decoded" in capsys.readouterr().out


def test_a_step_that_fails_in_one_engine_is_named_even_if_the_job_goes_on(compare, sqlite):
    sqlite("create table people (id int, name text)")
    load = called(people(), table_output("people"), connections=[sqlite.connection()])
    nightly = job(load, entry("SUCCESS"), hops=["Start > load *> SUCCESS"])
    compare.plant("<table>people", "<table>nobody")
    (table,) = differences(compare.job(nightly)).values()
    assert table["cause"]["step"] == "write"
    assert table["cause"]["how"].startswith("It fails only with Kettle")


@pytest.mark.parametrize(("line", "differs"), [('"a" b;c', True), ('5" disk;c', True), ('"a ""b""";c', False)])
def test_a_stray_enclosure_says_that_it_differs_on_purpose(tmp_path, capsys, line, differs):
    (tmp_path / "in.csv").write_text(line + "\n")
    read = step("CsvInput", filename="in.csv", separator=";", enclosure='"', fields=fields("a:String, b:String"))
    assert run(transformation(read), level="Detailed").ok
    assert ("Unlike Kettle, an enclosure" in capsys.readouterr().out) == differs
