"""Steps that route, order, group and join rows, with random options."""

from benchmarks.differential.flow import GRID_MASKS, NUMERIC, VALUES

COMPARISONS = ["=", "<>", "<", "<=", ">", ">=", "IS NULL", "IS NOT NULL"]
AGGREGATES = [  # the aggregates, the types that they take, and their result's type, if it is not the subject's
    ("SUM AVERAGE", NUMERIC, None),
    ("MEDIAN PERCENTILE STD_DEV", NUMERIC, "Number"),
    ("MIN MAX FIRST LAST FIRST_INCL_NULL LAST_INCL_NULL", (), None),
    ("COUNT_ALL COUNT_ANY COUNT_DISTINCT", (), "Integer"),
    ("CONCAT_COMMA CONCAT_STRING", (), "String"),
]


def _named(names):
    return {"field": [{"name": name} for name in names]}


def _condition(f, depth=0):
    if depth < 2 and f.maybe(0.3):
        joints = ["-", *(f.one("AND", "OR", "XOR", "AND NOT", "OR NOT") for _ in f.times(2))]
        parts = [_condition(f, depth + 1) | {"operator": joint} for joint in joints]
        return {"negated": f.maybe(0.2), "conditions": {"condition": parts}}
    kind = f.fields[left := f.field()]
    test = {"negated": f.maybe(0.2), "leftvalue": left, "function": f.choice(COMPARISONS)}
    if f.maybe(0.4):
        return test | {"rightvalue": f.field(*NUMERIC if kind in NUMERIC else [kind])}
    text = f.value(kind).replace("-", "/") if kind == "Date" else f.value(kind)
    if kind == "String" and f.maybe():
        test["function"] = f.one("CONTAINS", "STARTS WITH", "ENDS WITH", "LIKE", "REGEXP", "IN LIST")
        text = f.one("a", "b", "a%", "A;b;中文", ".", "a.*", "_")
    return test | {
        "value": {"name": "constant", "type": kind, "text": text, "length": -1, "precision": -1, "isnull": False}
    }


def _branch(f, count):
    """The targets of the last step. The flow goes on behind the last of them, and the others end in files."""
    source, targets = f.last, []
    for _ in range(count - 1):
        f.write(after=[source])
        targets.append(f.last)
    return [*targets, f.add("Dummy", after=[source])]


def filter_rows(f):
    f.add("FilterRows", compare={"condition": _condition(f)})
    settings = f.steps[-1]
    settings["send_false_to"], settings["send_true_to"] = _branch(f, 2)


def switch_case(f):
    kind = f.fields[name := f.field()]
    contains = kind == "String" and f.maybe(0.3)
    f.add(
        "SwitchCase",
        fieldname=name,
        use_contains=contains,
        case_value_type=kind,
        case_value_format=GRID_MASKS.get(kind),
    )
    settings = f.steps[-1]
    *targets, settings["default_target_step"] = _branch(f, 3)
    values = [f.choice([*VALUES[kind], None]) for _ in range(4)]
    settings["cases"] = {"case": [{"value": v, "target_step": to} for v, to in zip(values, targets * 2, strict=True)]}


def _sort(f, names, free=False, unique=False):
    """Unless it is `free`, the order is the one that joins need."""
    keys = [
        {"name": name, "ascending": not free or f.maybe(), "case_sensitive": not free or f.maybe(), "presorted": False}
        for name in names
    ]
    return f.add(
        "SortRows",
        directory="%%java.io.tmpdir%%",
        prefix="out",
        sort_size=5000,
        unique_rows=unique,
        fields={"field": keys},
    )


def sort_rows(f):
    _sort(f, f.some(3), free=True, unique=f.maybe(0.2))


def unique_rows(f):
    names = f.some(2)
    if f.maybe(0.7):
        _sort(f, names, free=True)
    keys = [{"name": name, "case_insensitive": f.maybe()} for name in names]
    counted = f.maybe()
    f.add("Unique", count_rows=counted, count_field=counted and f.new("Integer"), fields={"field": keys})


def unique_by_hash(f):
    f.add("UniqueRowsByHashSet", store_values=True, fields=_named(f.some(2)))


def _aggregates(f, keys, all_rows=False):
    chosen = []
    for _ in f.times(3):
        types, takes, gives = f.choice(AGGREGATES)
        subject = f.field(*takes)
        chosen.append((subject, f.choice(types.split()), gives or f.fields[subject]))
    f.keep(f.fields if all_rows else keys)
    lines = [{"aggregate": f.new(kind), "subject": of, "type": type, "valuefield": "25"} for of, type, kind in chosen]
    return {"group": _named(keys), "fields": {"field": lines}, "give_back_row": f.maybe()}


def group_by(f):
    keys, all_rows = f.some(2) * f.maybe(0.9), f.maybe(0.3)
    if keys and f.maybe(0.8):
        _sort(f, keys, free=True)
    f.add("GroupBy", all_rows=all_rows, directory="%%java.io.tmpdir%%", prefix="grp", **_aggregates(f, keys, all_rows))


def memory_group_by(f):
    f.add("MemoryGroupBy", **_aggregates(f, f.some(2)))


def analytic_query(f):
    _sort(f, keys := f.some(1), free=True)
    subject = f.field()
    line = {
        "aggregate": f.new(f.fields[subject]),
        "subject": subject,
        "type": f.one("LAG", "LEAD"),
        "valuefield": f.one(1, 2),
    }
    f.add("AnalyticQuery", group=_named(keys), fields={"field": line})


def changing_sequence(f):
    watched = _named(f.some(2))
    f.add("FieldsChangeSequence", start=1, increment=f.one(1, -2), resultfieldName=f.new("Integer"), fields=watched)


def _other_stream(f, keys, rows):
    """A second grid, with keys of the same types and one more field. Returns the fields of the first."""
    first = f.fields
    f.grid([*(first[key] for key in keys), f.choice(list(VALUES))], rows)
    return first


def merge_join(f):
    left = _sort(f, keys := f.some(2))
    first = _other_stream(f, keys, 20)
    right = _sort(f, other_keys := f.having()[:-1])
    f.fields = first | f.fields
    kind = f.one("INNER", "LEFT OUTER", "RIGHT OUTER", "FULL OUTER")
    f.add(
        "MergeJoin",
        after=[left, right],
        join_type=kind,
        step1=left,
        step2=right,
        keys_1={"key": keys},
        keys_2={"key": other_keys},
    )


def merge_rows(f):
    source, keys, values = f.last, f.some(2), f.some(2)
    f.steps[-1]["distribute"] = False
    sides = []
    for _ in range(2):
        f.add("FilterRows", after=[source], compare={"condition": _condition(f)})
        sides.append(_sort(f, keys))
    compared = {"keys": {"key": keys}, "values": {"value": values}}
    f.add("MergeRows", after=sides, reference=sides[0], compare=sides[1], flag_field=f.new("String"), **compared)


def stream_lookup(f):
    main, keys = f.last, f.some(2)
    first = _other_stream(f, keys, 20)
    *other_keys, value = f.fields
    kind, f.fields = f.fields[value], first
    default = f.one("", f.value(kind)) if kind in ("String", "Integer") else ""
    lookup = {
        "key": [{"name": name, "field": other} for name, other in zip(keys, other_keys, strict=True)],
        "value": {"name": value, "rename": f.new(kind), "default": default, "type": kind},
    }
    f.add("StreamLookup", after=[main, f.last], lookup=lookup, preserve_memory=f.maybe(), **{"from": f.last})


def join_rows(f):
    main = f.last
    f.fields = _other_stream(f, f.some(1), 3) | f.fields
    options = {"directory": "%%java.io.tmpdir%%", "prefix": "out", "cache_size": 500}
    f.add("JoinRows", after=[main, f.last], main=main, compare={"condition": _condition(f)}, **options)


def normalise(f):
    names = f.some(3, kind := f.fields[f.field()])
    f.keep([name for name in f.fields if name not in names])
    key, value = f.new("String"), f.new(kind)
    f.add(
        "Normaliser", typefield=key, fields={"field": [{"name": n, "value": n.upper(), "norm": value} for n in names]}
    )


def denormalise(f):
    key = f.field("String", "Integer", "Boolean")
    key_kind = f.fields.pop(key)
    kind = f.fields.pop(value := f.field())
    _sort(f, groups := f.some(1))
    ways = ["-", "MIN", "MAX", *["SUM", "AVERAGE"] * (kind in NUMERIC), *["CONCAT_COMMA"] * (kind == "String")]
    targets = [
        {"field_name": value, "key_value": f.value(key_kind), "target_name": f.new(kind), "target_type": kind}
        | {"target_length": -1, "target_precision": -1, "target_aggregation_type": f.choice(ways)}
        for _ in range(4)
    ]
    f.add("Denormaliser", key_field=key, group=_named(groups), fields={"field": targets})


def split_to_rows(f):
    options = {"splitfield": f.field("String"), "delimiter": f.one(",", " ", "b"), "delimiter_is_regex": f.maybe()}
    names = {"newfield": f.new("String"), "rownum": True, "rownum_field": f.new("Integer")}
    f.add("SplitFieldToRows3", resetrownumber=f.maybe(), **options, **names)


RECIPES = [
    *(switch_case, unique_rows, unique_by_hash, memory_group_by, analytic_query, changing_sequence, merge_join),
    *(merge_rows, stream_lookup, join_rows, normalise, denormalise, split_to_rows),
    *[filter_rows, sort_rows, group_by] * 2,
]
