"""Pieces of files that declare independent work."""

from tests.support.kettle import entry, step


def schema(count):
    return {"partitionschema": {"name": "parts", "partition": [{"id": str(number)} for number in range(count)]}}


def partitioned(*steps, field="k"):
    by = {"method": "ModPartitioner", "schema_name": "parts", "field_name": field}
    return [each | {"partitioning": by} for each in steps]


def variable(name, text, type="String"):
    return step("GetVariable", name, fields={"field": {"name": name, "variable": text, "type": type}})


def query(sql):
    return step("TableInput", connection="db", sql=sql, variables_active=True)


def load(table="t", **settings):
    return step("TableOutput", connection="db", table=table, **{"commit": 100} | settings)


def call(path, name=None, **settings):
    return entry("JOB" if path.suffix == ".kjb" else "TRANS", name or path.stem, filename=str(path), **settings)


def remote(path, **settings):
    return call(path, slave_server_name="slave", **settings)


WHERE = variable("task", "${Internal.Cluster.Task}")


def tasks(values):
    return {value for value in values if value.startswith("pykitchen-")}
