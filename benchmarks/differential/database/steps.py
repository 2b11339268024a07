"""One recipe for each database step. It makes the step's table, and gives the step's type and settings."""

from benchmarks.differential.database import triggers

DATES = ["2020-01-01 00:00:00.000", "2021-03-28 03:00:00.000", "2021-06-01 12:00:00.000", "2022-01-01 00:00:00.000"]
"""Of the field `at`, which dates a dimension's rows."""
COMPARISONS = ("<>", "<=", ">")


def table_output(flow, table, rows):
    numbered = _written_table(flow, table, flow.one(0, 0, rows // 4))
    stored = [column for column in table.columns if column.required or column in table.keys or flow.maybe(0.9)]
    return "TableOutput", {
        "table": table.target,
        "commit": _commit(flow),
        "truncate": table.target == table.name and flow.maybe(0.2),
        "ignore_errors": flow.maybe(0.15),
        "use_batch": flow.maybe(),
        "specify_fields": True,
        "fields": {"field": [{"column_name": column.name, "stream_name": column.name} for column in stored]},
        "return_keys": numbered and flow.maybe(0.4),
        "return_field": "generated",
    }


def insert_update(flow, table, rows):
    _written_table(flow, table, flow.one(0, rows // 2, rows))
    lookup = _lookup(flow, table, value=_values(flow, table))
    return "InsertUpdate", {"commit": _commit(flow), "update_bypassed": flow.maybe(0.1), "lookup": lookup}


def update(flow, table, rows):
    _written_table(flow, table, 2 * rows)
    values = [{"name": column.name, "rename": column.name} for column in table.values]
    ignores = flow.maybe(0.7)
    return "Update", {
        "commit": _commit(flow),
        "use_batch": flow.maybe(0.3),
        "skip_lookup": flow.maybe(0.3),
        "error_ignored": ignores,
        "ignore_flag_field": "found" if ignores and flow.maybe() else "",
        "lookup": _lookup(flow, table, value=values),
    }


def delete(flow, table, rows):
    _written_table(flow, table, 2 * rows)
    return "Delete", {"commit": _commit(flow), "lookup": _lookup(flow, table, null_safe=False)}


def synchronize(flow, table, rows):
    """Kettle's step fails with a commit size of 0, and with any condition about nulls."""
    _written_table(flow, table, flow.one(rows // 2, 2 * rows))
    return "SynchronizeAfterMerge", {
        "commit": _commit(flow) or 1,
        "use_batch": flow.maybe(0.2),
        "perform_lookup": flow.maybe(0.3),
        "operation_order_field": "op",
        "order_insert": "I",
        "order_update": "U",
        "order_delete": "D",
        "lookup": _lookup(flow, table, null_safe=False, tests=COMPARISONS, value=_values(flow, table)),
    }


def execute_sql(flow, table, rows):
    _written_table(flow, table, rows)
    key = table.keys[0].name
    value = table.values[0].name
    names = [column.name for column in table.columns]
    sql, arguments = flow.one(
        (f"insert into {table.target} ({', '.join(names)}) values ({', '.join('?' * len(names))})", names),
        (f"update {table.target} set {value} = ? where {key} = ?", [value, key]),
        (f"delete from {table.target} where {key} = ?", [key]),
    )
    return "ExecSQL", {
        "sql": sql,
        "execute_each_row": True,
        "set_params": True,
        "single_statement": flow.maybe(),
        "arguments": {"argument": [{"name": name} for name in arguments]},
        **{f"{verb}_field": f"{verb}_count" for verb in ("insert", "update", "delete") if flow.maybe()},
    }


def table_input(flow, table, rows):
    _read_table(flow, table, rows)
    sql = f"select * from {table.target} where k1 {flow.one('=', '=', '<=')} ? order by id"
    flow.add("SelectValues", fields={"field": [{"name": "k1", "length": -2, "precision": -2}]})
    return "TableInput", {"sql": sql, "lookup": flow.last, "execute_each_row": True, "limit": flow.one(1, 3, 20)}


def database_lookup(flow, table, rows):
    _read_table(flow, table, rows)
    returned = [
        {
            "name": column.name,
            "rename": f"its_{column.name}",
            "type": flow.one(column.kind.field_type, "None"),
            "default": "7" if column.kind.field_type in ("String", "Integer") and flow.maybe(0.3) else "",
        }
        for column in table.values
    ]
    lookup = _lookup(
        flow,
        table,
        null_safe=False,
        value=returned,
        orderby=flow.one("id", "id desc"),
        fail_on_multiple=flow.maybe(0.1),
        eat_row_on_failure=flow.maybe(0.3),
    )
    cache = {"cache": flow.maybe(), "cache_size": flow.one(0, 0, 5), "cache_load_all": flow.maybe(0.2)}
    return "DBLookup", {"lookup": lookup, **cache}


def database_join(flow, table, rows):
    _read_table(flow, table, rows)
    returned = ", ".join(f"{column.name} as its_{column.name}" for column in table.values)
    sql, parameters = flow.one(
        (f"select id, {returned} from {table.target} where k1 = ? order by id", ["k1"]),
        (f"select {returned} from {table.target} where k1 > ? order by id desc limit 2", ["k1"]),
        (f"select count(*) as many, max(id) as highest from {table.target} where k1 = ? or id = ?", ["k1", "n"]),
    )
    if table.is_postgresql and flow.maybe(0.2):
        table.statements.append(f"create view {table.name}_next as select nextval('{table.name}_id_seq') as drawn")
        sql, parameters = f"select drawn from {table.name}_next", []
    return "DBJoin", {
        "sql": sql,
        "rowlimit": flow.one(0, 0, 1, 2),
        "outer_join": flow.maybe(),
        "parameter": {"field": [{"name": name, "type": flow.fields[name]} for name in parameters]},
    }


def dimension(flow, table, rows):
    """The unknown row has only a key and a version, so no column is required."""
    table.keys = [column._replace(required=False) for column in table.keys]
    table.values = [column._replace(required=False) for column in table.values]
    moment = "timestamp" if table.is_postgresql else "datetime"
    method = _technical_key(flow, table, "version int", f"date_from {moment}", f"date_to {moment}")
    updates = flow.maybe(0.75)
    _fill_versions(flow, table, flow.one(0, rows // 2) if updates else rows)
    _maybe_triggers(flow, table)
    attributes = [
        {"name": column.name, "lookup": column.name, "update": flow.one("Insert", "Insert", "Update", "Punch through")}
        if updates
        else {"name": f"its_{column.name}", "lookup": column.name, "update": column.kind.field_type}
        for column in table.values
    ]
    return "DimensionLookup", {
        **_technical_settings(flow, table, method),
        "update": updates,
        "min_year": 1900,
        "max_year": 2199,
        "preload_cache": not updates and flow.maybe(0.3),
        "fields": {
            "key": _pairs(table.keys),
            "date": {"name": "at", "from": "date_from", "to": "date_to"},
            "field": attributes,
            "return": {"name": "tk", "version": "version", **_creation(method)},
        },
    }


def combination(flow, table, rows):
    method = _technical_key(flow, table, "hashed bigint")
    _maybe_triggers(flow, table)
    return "CombinationLookup", {
        **_technical_settings(flow, table, method),
        "replace": flow.maybe(0.3),
        "crc": flow.maybe(0.2),
        "crcfield": "hashed",
        "fields": {"key": _pairs(table.columns), "return": {"name": "tk", **_creation(method)}},
    }


def _commit(flow):
    return flow.one(0, 1, 3, 10, 25, 100, 100, 1000, 1000)


def _written_table(flow, table, filled):
    """Says whether the database numbers its rows."""
    numbered = flow.maybe(0.4)
    table.create([table.generated_key(table.name, "id")] if numbered else [], unique_keys=flow.maybe(0.6))
    table.fill(filled)
    _maybe_triggers(flow, table)
    if flow.maybe(0.05):
        table.hide_behind_view()
    return numbered


def _read_table(flow, table, filled):
    table.create([table.generated_key(table.name, "id")], unique_keys=flow.maybe())
    table.fill(filled)
    if flow.maybe(0.15):
        table.hide_behind_view()


def _maybe_triggers(flow, table):
    if flow.maybe(0.35):
        triggers.add_to(table)


def _lookup(flow, table, null_safe=True, tests=(*COMPARISONS, "IS NULL", "IS NOT NULL"), **more):
    equalities = ["=", "=", "=", "= ~NULL"] if null_safe else ["="]
    keys = [{"name": key.name, "field": key.name, "condition": flow.choice(equalities)} for key in table.keys]
    if flow.maybe(0.15):
        column = flow.choice(table.values)
        condition = flow.choice(tests)
        keys.append({"name": "" if "NULL" in condition else column.name, "field": column.name, "condition": condition})
    return {"table": table.target, "key": keys, **more}


def _values(flow, table):
    """The first value is always updated."""
    return [
        {"name": column.name, "rename": column.name, "update": column is table.values[0] or flow.maybe(chance)}
        for columns, chance in ((table.keys, 0.3), (table.values, 0.8))
        for column in columns
    ]


def _pairs(columns):
    return [{"name": column.name, "lookup": column.name} for column in columns]


def _technical_key(flow, table, *further_columns):
    """Makes the table, and gives the method by which its keys are made."""
    method = flow.one("tablemax", "autoinc", "sequence" if table.is_postgresql else "autoinc")
    key = table.generated_key(table.name, "tk") if method == "autoinc" else "tk int primary key"
    table.create([key, *further_columns])
    if method == "sequence":
        table.statements.append(f"create sequence {table.name}_numbers start 5000")
    elif method == "autoinc" and table.is_postgresql:
        table.statements.append(f"alter sequence {table.name}_tk_seq restart 5000")
    elif method == "autoinc" and flow.maybe():
        table.statements.append(f"alter table {table.name} auto_increment = 5000")
    return method


def _creation(method):
    return {"creation_method": method, "use_autoinc": method == "autoinc"}


def _technical_settings(flow, table, method):
    return {
        "table": table.name,
        "commit": _commit(flow),
        "cache_size": flow.one(-1, -1, 0, 5000),
        "sequence": f"{table.name}_numbers" if method == "sequence" else "",
    }


def _fill_versions(flow, table, count):
    """Each key has one version or two, which do not overlap."""
    keys = dict.fromkeys(tuple(column.plain(flow) for column in table.keys) for _ in range(count))
    rows = []
    for key in keys:
        limits = ["1900-01-01", *flow.one([], [], ["2021-01-01"]), "2199-12-31 23:59:59"]
        for version in range(1, len(limits)):
            values = [column.plain(flow) for column in table.values]
            rows.append([len(rows) + 2, version, limits[version - 1], limits[version], *key, *values])
    table.insert(["tk", "version", "date_from", "date_to"], rows)


RECIPES = [
    *[table_output, insert_update] * 3,
    *[update, synchronize, dimension, database_lookup] * 2,
    delete,
    execute_sql,
    table_input,
    database_join,
    combination,
]
