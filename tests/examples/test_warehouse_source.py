"""The MySQL side of the warehouse example, on MySQL itself. A folder stands in for HDFS, and nothing for Hive."""

import shutil
from decimal import Decimal
from pathlib import Path

import fastavro

from examples.warehouse.demo import HERE, script
from tests.support.kettle import run, step, transformation
from tests.support.servers import PASSWORD


def exported(last_id):
    with Path(f"data/temp/user_{last_id}.avro").open("rb") as file:
        return [(row["user_id"], row["name"], row["balance"]) for row in fastavro.reader(file)]


def test_each_run_exports_the_new_rows_and_moves_the_watermark(mysql_itself):
    example = shutil.copytree(HERE, Path("example"), ignore=shutil.ignore_patterns("work"))
    for name in ("加载到ods.ktr", "清洗到dwb.ktr"):
        transformation(step("Dummy"), path=example / name)
    Path("data/temp").mkdir(parents=True)
    parameters = {
        "HDFS": str(Path.cwd()),
        "MYSQL_PORT": str(mysql_itself.port),
        "MYSQL_DATABASE": mysql_itself.name,
        "MYSQL_USER": mysql_itself.login_with("select, insert, update")["username"],
        "MYSQL_PASSWORD": PASSWORD,
    }
    for name in ("mysql.sql", "more-users.sql"):
        mysql_itself(*script(name))
        outcome = run(example / "warehouse.kjb", parameters=parameters)
        assert outcome.ok, outcome.errors
    assert exported(0) == [(1, "张三", Decimal("10.50")), (2, "O'Hara", Decimal("-3.00")), (5, None, None)]
    assert exported(5) == [(6, " 李四 ", Decimal("123456789012345678.91")), (10000000001, "Zoë 😀", Decimal("0.00"))]
    assert mysql_itself("select last_id, import_status from import_log order by import_id") == [
        (5, 1),
        (10000000001, 1),
    ]
