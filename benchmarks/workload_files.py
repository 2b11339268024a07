"""The workloads. Each writes its input and a `main.ktr`, whose result is the files `out*` and the table `result`."""

import functools
from pathlib import Path

import polars as pl

from benchmarks.step_examples import called, each, names
from tests.support import kettle
from tests.support.kettle import fields, transformation

step = functools.partial(kettle.step, copies=1)  # Kettle has no default

WORKLOADS = {}
ORDERS = "id:Integer:#, customer:String, city:String, quantity:Integer:#, price:Number:0.00, day:Date:yyyy-MM-dd"
COLUMNS = "id bigint primary key, customer text, city text, quantity bigint, price float8, day timestamp"
ID = pl.col("id")


def workload(name, share=1, ordered=True, **arguments):
    """It gets one in `share` of the rows. Unless `ordered`, Kettle writes its lines in no fixed order."""

    def register(build):
        WORKLOADS[name] = functools.partial(build, **arguments), share, ordered
        return build

    return register


def spread(count, salt=0):
    """Numbers below `count`, in no order."""
    return (ID + salt) * 2_654_435_761 % 4_294_967_291 % count


def moments(mask):
    return (spread(10**9) * 1000 + 6 * 10**11).cast(pl.Datetime("ms")).dt.strftime(mask)


def orders(rows):
    return pl.select(id=pl.int_range(rows)).with_columns(
        customer=pl.format("Customer {} Ltd", spread(rows // 10 + 1)),
        city=pl.format("城市 {}", spread(7, 1)),
        quantity=spread(50) + 1,
        price=(spread(100_000) / 100).round(2),
        day=moments("%Y-%m-%d"),
    )


def columns(layout, **settings):
    plain = {"length": -1, "precision": -1, "trim_type": "none"}
    return {"field": [plain | settings | field for field in fields(layout)["field"]]}


def read(frame, layout=ORDERS, name="read", encoding="UTF-8", **signs):
    file = Path(f"{name}.csv").absolute()
    file.write_text(frame.write_csv(), encoding)
    text = {"separator": ",", "enclosure": '"', "header": True, "encoding": encoding}
    return step("CsvInput", name, **text, filename=file, buffer_size=500_000, fields=columns(layout, **signs))


def write(layout=ORDERS, name="out", encoding="UTF-8"):
    text = {"separator": ";", "enclosure": '"', "format": "UNIX", "compression": "None", "encoding": encoding}
    return step("TextFileOutput", name, **text, file={"name": Path(name).absolute()}, fields=columns(layout))


def calculate(*calculations, name="calculate", **settings):
    keys = "field_name calc_type value_type field_a field_b"
    return step("Calculator", name, **each(keys, *calculations, tag="calculation"), **settings)


def replace(field, old, new, name="replace", **settings):
    keys = "in_stream_name use_regex replace_string replace_by_string case_sensitive"
    return step("ReplaceString", name, fields=each(keys, (field, "yes", old, new, "yes")), **settings)


def sort(*keys):
    order = each("name ascending case_sensitive", *((key, True, True) for key in keys))
    return step("SortRows", directory="%%java.io.tmpdir%%", prefix="sort", sort_size=10**6, fields=order)


def group(keys, *totals):
    return step("GroupBy", group=names(*keys), fields=each("aggregate subject type", *totals))


def load(commit=1000):
    return step("TableOutput", connection="db", table="result", commit=commit, use_batch=True)


def keyed(type, keys, *values, commit=1000):
    lookup = each("field condition name name2", *keys, tag="key")
    lookup |= each("name rename update", *((value, value, True) for value in values), tag="value")
    return step(type, connection="db", commit=commit, lookup={"table": "result", **lookup})


def on_database(db, *steps, **options):
    db("analyze")
    connection = db.connection(attributes={"EXTRA_OPTION_POSTGRESQL.reWriteBatchedInserts": "true"})
    transformation(*steps, connections=[connection], **options)


def wide(rows):
    kinds = [
        ("Integer:#", "bigint", lambda n: spread(10**6, n)),
        ("String", "text", lambda n: pl.format("text {}", spread(1000, n))),
        ("Number:0.00", "float8", lambda n: (spread(10**5, n) / 100).round(2)),
        ("Date:yyyy-MM-dd", "timestamp", lambda n: moments("%Y-%m-%d")),
    ] * 50
    frame = orders(rows).select(values(n).alias(f"c{n}") for n, (_, _, values) in enumerate(kinds))
    layout, table = (", ".join(f"c{n} {kind[part]}" for n, kind in enumerate(kinds)) for part in (0, 1))
    return frame, layout.replace(" ", ":").replace(",:", ","), table


@workload("200 columns, file to file", 40)
def wide_file(rows, db):
    frame, layout, _ = wide(rows)
    transformation(read(frame, layout), write(layout))


@workload("200 columns, file to table", 40)
def wide_table(rows, db):
    frame, layout, table = wide(rows)
    db(f"create table result ({table})")
    on_database(db, read(frame, layout), load())


@workload("texts of 4 KB", 40)
def long_texts(rows, db):
    frame = orders(rows).select(ID, text=pl.format("{}, from {},  says so. ", "customer", "city").repeat_by(100))
    layout = "id:Integer:#, text:String"
    upper = step("StringOperations", fields=each("in_stream_name trim_type lower_upper", ("text", "both", "upper")))
    source = read(frame.with_columns(pl.col("text").list.join("")), layout)
    transformation(source, replace("text", " {2,}", " "), upper, write(layout))


@workload("composite text keys: look up, sort, group")
def text_keys(rows, db):
    frame, keys = orders(rows), ("customer", "city")
    rates = frame.head(rows // 5).unique(keys, maintain_order=True, keep="first").select(*keys, rate="quantity")
    lookup = each("name field", *zip(keys, keys, strict=True), tag="key")
    lookup |= each("name rename default type", ("rate", "rate", 0, "Integer"), tag="value")
    transformation(
        read(frame),
        read(rates, "customer:String, city:String, rate:Integer:#", "rates"),
        step("StreamLookup", **{"from": "rates"}, lookup=lookup),
        sort(*keys),
        group(keys, ("total", "rate", "SUM"), ("day", "day", "MAX")),
        write("customer:String, city:String, total:Integer:#, day:Date:yyyy-MM-dd"),
        hops=["read > StreamLookup > SortRows > GroupBy > out", "rates > StreamLookup"],
    )


@workload("composite text keys: insert / update", 20)
@workload("1 ms away: insert / update", 400)
@workload("commit size 100: insert / update", 20, commit=100)
def upsert(rows, db, commit=1000):
    db("create table result (customer text, city text, quantity bigint, price float8, primary key (customer, city))")
    db(f"insert into result select 'Customer ' || n || ' Ltd', '城市 1', 1, 1 from generate_series(0, {rows}) n")
    keys = [("customer", "=", "customer"), ("city", "=", "city")]
    writer = keyed("InsertUpdate", keys, "customer", "city", "quantity", "price", commit=commit)
    on_database(db, read(orders(rows)), writer)


@workload("BigNumber of 24 digits", 4)
def big_numbers(rows, db):
    frame = orders(rows).select(
        ID,
        a=pl.format("{}{}.{}", spread(10**9) + 1, spread(10**9, 1), spread(10**6, 2)),
        b=((spread(9999) + 1) / 100).round(2),
    )
    results = [("sum", "ADD", "BigNumber", "a", "b"), ("product", "MULTIPLY", "BigNumber", "a", "b")]
    results += [("eighth", "CONSTANT", "BigNumber", "8"), ("part", "DIVIDE", "BigNumber", "a", "eighth")]
    transformation(
        read(frame, "id:Integer:#, a:BigNumber:#.#, b:BigNumber:#.#"),
        calculate(*results),
        write("id:Integer:#, sum:BigNumber:0.000000, product:BigNumber:0.00, part:BigNumber:0.0000"),
    )


@workload("odd masks, GB18030 to UTF-16", 4)
def odd_masks(rows, db):
    frame = orders(rows).select(
        "city",
        money=pl.format("{}.{},{} €", spread(999) + 1, spread(900) + 100, spread(90) + 10),
        tiny=pl.format("{},{}E-{}", spread(9) + 1, spread(1000), spread(8) + 1),
        seen=moments("%d-%b-%Y %I:%M %p"),
        julian=moments("%Y%j"),
    )
    given = "city:String, money:Number, tiny:Number:0.0E0, seen:Date:dd-MMM-yyyy hh:mm a, julian:Date:yyyyDDD"
    source = read(frame, given, encoding="GB18030", decimal=",", group=".")
    source["fields"]["field"][1]["format"] = "#,##0.00 €"
    wanted = "city:String, money:Number:'$'0.0;('$'0.0), tiny:Number:0.000E00, seen:Date:EEEE d MMMM yy H:mm"
    transformation(source, write(f"{wanted}, julian:Date:yyyy-'W'ww", encoding="UTF-16LE"))


@workload("error hop, 1% bad numbers")
def bad_numbers(rows, db):
    frame = orders(rows).with_columns(quantity=pl.when(spread(100) == 1).then(pl.lit("n/a")).otherwise("quantity"))
    meta = {"name": "quantity", "rename": "quantity", "type": "Integer", "conversion_mask": "#"}
    transformation(
        read(frame, ORDERS.replace("quantity:Integer:#", "quantity:String")),
        step("SelectValues", fields={"meta": meta | {"length": -2, "precision": -2}}),
        write(),
        write("id:Integer:#", "out-bad"),
        hops=["read > SelectValues > out", "SelectValues > out-bad"],
        errors=[{"source_step": "SelectValues", "target_step": "out-bad"}],
    )


@workload("error hop, 1% refused by the table", 20)
def refused_rows(rows, db):
    db(f"create table result ({COLUMNS})")
    frame = orders(rows).with_columns(id=ID - (spread(100) == 1))
    errors = [{"source_step": "TableOutput", "target_step": "out"}]
    on_database(db, read(frame), load(), write(), errors=errors)


@workload("commit size 1", 50, commit=1)
@workload("commit size 100", 2, commit=100)
@workload("commit size 1,000", 2, commit=1000)
@workload("commit size 0", 4, commit=0)
@workload("1 ms away: commit size 100", 10, commit=100)
def commits(rows, db, commit):
    db(f"create table result ({COLUMNS})")
    on_database(db, read(orders(rows)), load(commit))


@workload("Execute SQL for each row", 50)
def statements(rows, db):
    db("create table result (id bigint primary key, quantity bigint)")
    db(f"insert into result select n, 0 from generate_series(0, {rows}) n")
    arguments = {"argument": [{"name": "quantity"}, {"name": "id"}]}
    sql = "update result set quantity = ? where id = ?"
    execute = step("ExecSQL", connection="db", sql=sql, execute_each_row=True, arguments=arguments)
    on_database(db, read(orders(rows)), execute)


@workload("one-row batches: a query a row", 50)
@workload("1 ms away: a query a row", 400)
def queries(rows, db):
    db(f"create table prices as select n::bigint id, n / 4::float8 price from generate_series(0, {rows}) n")
    db("create index on prices (id)")
    sql = "select id, price from prices where id = ?"
    query = step("TableInput", connection="db", sql=sql, limit=0, lookup="read", execute_each_row=True)
    steps = calculate(("total", "MULTIPLY", "Number", "price", "id")), write("id:Integer:#, total:Number:0.00")
    on_database(db, read(orders(rows).select(ID), "id:Integer:#"), query, *steps)


@workload("one-row batches: a run a row", 1000)
def runs(rows, db):
    total, layout = ("total", "MULTIPLY", "Number", "price", "quantity"), f"{ORDERS}, total:Number:0.00"
    inner = step("RowsFromResult", fields=columns(ORDERS)), calculate(total), step("RowsToResult")
    transformation(*inner, path="inner.ktr")
    results = {"result_rows_target_step": "out", "result_rows_field": columns(layout)["field"]}
    executor = step("TransExecutor", **called("inner.ktr"), group_size=1, **results)
    transformation(read(orders(rows)), executor, write(layout))


@workload("fifty steps in a row", 4)
def fifty_steps(rows, db):
    steps = []
    for n in range(10):
        test = {"leftvalue": f"sum{n}", "function": ">=", "rightvalue": "quantity"}
        steps += [
            calculate((f"sum{n}", "ADD", "Integer", "id", "quantity"), name=f"add {n}"),
            step("FilterRows", f"filter {n}", compare={"condition": test}),
            replace("customer", f"{n} ", f"{n}-", f"replace {n}"),
            step("IfNull", f"fill {n}", selectFields=True, fields=each("name value", ("city", "none"))),
            step("SelectValues", f"drop {n}", fields={"remove": {"name": f"sum{n}"}}),
        ]
    transformation(read(orders(rows)), *steps, write())


@workload("four copies of each step", 2, ordered=False)
def copies(rows, db):
    total = calculate(("total", "MULTIPLY", "Number", "price", "quantity"), copies=4)
    steps = total, replace("customer", "[aeiou]", "_", copies=4), write(f"{ORDERS}, total:Number:0.00")
    transformation(read(orders(rows)), *steps)


@workload("range keys: update", 40, type="Update")
@workload("range keys: insert / update", 40, type="InsertUpdate")
def range_keys(rows, db, type):
    """Each row addresses one band of ten. For Insert / update, a tenth of the bands are missing."""
    db("create table result (low bigint primary key, high bigint, quantity bigint)")
    db(f"insert into result select n, n + 9, 0 from generate_series(0, {rows * 5}, 10) n")
    if type == "InsertUpdate":
        db("delete from result where low % 100 = 50")
    frame = orders(rows).select("quantity", low=spread(rows // 2) * 10).with_columns(high=pl.col("low") + 9)
    source = read(frame, "quantity:Integer:#, low:Integer:#, high:Integer:#")
    writer = keyed(type, [("low", "BETWEEN", "low", "high")], "quantity")
    if type == "InsertUpdate":
        writer["lookup"]["value"] += [{"name": name, "rename": name, "update": False} for name in ("low", "high")]
    on_database(db, source, writer)
