"""Kettle's classes in a user's Java class. The expected lines are those of Kettle 9.3."""

from pathlib import Path

import pytest

from pykitchen.core import system
from tests.support.kettle import error, grid, rows, run, step, transformation, tuples

POSTGRESQL_JAR = "/usr/share/java/postgresql.jar"
DATABASE = """db null
true false
1
refused
3 5 2
0 5
4 name
java.lang.Integer|null|null|0.0true|null|5
java.lang.Integer|it's 5%?|null|0.0true|null|5
java.lang.Integer||1.50|1.5false|2021-03-03|5
java.lang.Integer|n4|null|0.0true|2021-03-04|5
java.lang.Integer|n5|1.50|1.5false|2021-03-05|5
4|null|2021-03-04 00:00:00.0
5|1.5|2021-03-05 00:00:00.0
price Number(7, 2)
null 2
8
8"""
FILES = """a.xml xml file 26
true true
2é1
false true false false
missing
2be98afc86aa7f2e4cb79bd75dd80aace é
1 2 2 1"""
WITH_DATABASE = """
import java.sql.*;
import org.pentaho.di.core.database.Database;
public boolean processRow(StepMetaInterface smi, StepDataInterface sdi) throws KettleException {
  Database db = new Database(parent, getTransMeta().findDatabase("db"));
  db.connect();
  try { BODY } catch (SQLException failure) { throw new KettleException(failure); }
  return false;
}"""


def saying(source):
    main = {"class_type": "TRANSFORM_CLASS", "class_name": "Processor", "class_source": source}
    said = {"field": {"field_name": "said", "field_type": "String"}}
    return grid("a", ["1"]), step("UserDefinedJavaClass", definitions={"definition": main}, fields=said)


def source_of(name):
    return Path(__file__).with_name(f"{name}_class.txt").read_text("utf-8")


@pytest.fixture(params=["our driver", "the user's jar"])
def either_driver(request, monkeypatch):
    if request.param == "the user's jar":
        if not Path(POSTGRESQL_JAR).exists():
            pytest.skip("apt-get install libpostgresql-jdbc-java")
        monkeypatch.setenv("PYKITCHEN_JAVA_LIB", POSTGRESQL_JAR)
        system.reload()
    return request.param


def test_database_and_its_jdbc_objects(postgresql, either_driver):
    said = rows(*saying(source_of("database")), connections=[postgresql.connection()], batch_sizes=[7])
    assert [line for (line,) in said] == DATABASE.splitlines()


def test_what_a_failing_class_has_not_committed_is_rolled_back(postgresql, either_driver):
    postgresql("create table t(id int)")
    body = """db.getConnection().setAutoCommit(false);
      db.getConnection().createStatement().execute("insert into t values (1)");
      db.getOneRow("select 1");
      db.execStatement("insert into t values (2)");
      db.getOneRow("select missing from t");"""
    assert "missing" in error(*saying(WITH_DATABASE.replace("BODY", body)), connections=[postgresql.connection()])
    assert postgresql("select count(*) from t") == [(0,)]


def test_what_only_a_driver_can_do_needs_its_jar(postgresql, either_driver):
    body = "putRow(data.outputRowMeta, new Object[] { db.getDatabaseMetaData().getDatabaseProductName() });"
    steps = saying(WITH_DATABASE.replace("BODY", body))
    if either_driver == "our driver":
        assert "getMetaData needs the database's JDBC driver" in error(*steps, connections=[postgresql.connection()])
    else:
        assert rows(*steps, connections=[postgresql.connection()], batch_sizes=[7]) == [("PostgreSQL",)]


def test_a_long_result_survives_other_statements(db):
    db("create table t(id int)", f"insert into t values {', '.join(f'({number})' for number in range(200))}")
    body = """ResultSet found = db.openQuery("select a.id from t a, t b");
      long sum = 0;
      for (int count = 0; found.next(); count++) {
        sum += found.getLong(1);
        if (count % 15000 == 0) db.execStatement("update t set id = id where id = 1");
      }
      db.closeQuery(db.openQuery("select a.id from t a, t b, t c where c.id < 5"));
      putRow(data.outputRowMeta, new Object[] { sum + " " + db.getOneRow("select 7").getInteger(0) });"""
    said = rows(*saying(WITH_DATABASE.replace("BODY", body)), connections=[db.connection()], batch_sizes=[7])
    assert said == [(f"{200 * sum(range(200))} 7",)]


def test_files_xml_passwords_and_counters():
    outcome = run(transformation(*saying(source_of("files")), step("RowsToResult")))
    assert [line for (line,) in tuples(outcome)] == FILES.splitlines()
    assert [Path(str(file)).name for file in outcome.files] == ["b.xml"]
