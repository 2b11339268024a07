"""Steps that change fields, with random options."""

from benchmarks.differential.flow import GRID_MASKS, NUMERIC

TEXT, DATE, COUNT = ("String",), ("Date",), ("Integer",)
CALCULATIONS = [  # the functions, the types of their operands, and the types of their result
    ("ADD SUBTRACT MULTIPLY DIVIDE REMAINDER PERCENT_1 PERCENT_2 PERCENT_3 NVL", [NUMERIC] * 2, NUMERIC),
    ("ADD3 COMBINATION_1 COMBINATION_2", [NUMERIC] * 3, NUMERIC),
    ("SQUARE SQUARE_ROOT ABS ROUND_1 ROUND_STD_1 CEIL FLOOR COPY_FIELD", [NUMERIC], NUMERIC + TEXT),
    ("ROUND_2 ROUND_STD_2", [NUMERIC, None], NUMERIC),
    ("UPPER_CASE LOWER_CASE INIT_CAP MASK_XML ESCAPE_HTML ESCAPE_SQL USE_CDATA REMOVE_CRLF REMOVE_TAB", [TEXT], TEXT),
    ("GET_ONLY_DIGITS REMOVE_DIGITS STRING_LEN CHAR_TO_HEX_ENCODE COPY_FIELD", [()], TEXT),
    ("ADD NVL", [TEXT, ()], TEXT),
    ("LEVENSHTEIN_DISTANCE DAMERAU_LEVENSHTEIN JARO JARO_WINKLER", [TEXT] * 2, ("Number",)),
    ("YEAR_OF_DATE QUARTER_OF_DATE WEEK_OF_YEAR WEEK_OF_YEAR_ISO8601 YEAR_OF_DATE_ISO8601", [DATE], COUNT),
    ("MONTH_OF_DATE DAY_OF_YEAR DAY_OF_MONTH DAY_OF_WEEK HOUR_OF_DAY MINUTE_OF_HOUR SECOND_OF_MINUTE", [DATE], COUNT),
    ("ADD_MONTHS ADD_DAYS ADD_HOURS ADD_MINUTES REMOVE_TIME_FROM_DATE", [DATE, None], DATE),
    ("DATE_DIFF DATE_DIFF_HR DATE_DIFF_MN DATE_DIFF_SEC DATE_DIFF_MSEC DATE_WORKING_DIFF", [DATE] * 2, COUNT),
]
FORMULAS = {
    "Number": "{n}+{m} | {n}*{m} | {n}-{m} | {n}/4 | ABS({n}) | INT({n}) | MAX({n};{m}) | IF({n}>{m};{n};0) | LEN({s})",
    "String": '{s}&{t} | {s}&{n} | UPPER({s}) | TRIM({s}) | LEFT({s};2) | MID({s};2;3) | IF(ISBLANK({s});"-";{t})',
    "Boolean": "{n}={m} | {n}<{m} | {s}={t} | {s}<{t} | ISBLANK({n}) | AND({n}>0;{m}>0)",
}


def select_values(f):
    names = f.some(6)
    selected = [{"name": name, "length": f.one(-2, -2, 5), "precision": f.one(-2, -2, 1)} for name in names]
    others = f.maybe()
    f.keep(f.fields if others else names)
    f.add("SelectValues", fields={"field": selected, "select_unspecified": others})


def change_types(f):
    changes = []
    for name in f.some(3):
        old = f.fields[name]
        new = f.choice(
            {"String": ["String", "Boolean"], "Date": ["String", "Date", "Integer"]}.get(old, [*NUMERIC, "String"])
        )
        f.fields[name] = new
        changes.append(
            {"name": name, "rename": name, "type": new, "length": f.one(-2, -2, 8), "precision": f.one(-2, -2, 0, 2)}
            | {"conversion_mask": f.mask(old if new == "String" else new)}
            | f.one({}, {}, {"decimal_symbol": ",", "grouping_symbol": "."}, {"date_format_timezone": "Asia/Shanghai"})
        )
    f.add("SelectValues", fields={"meta": changes})


def calculator(f):
    def calculation(function, operands, kind):
        letters = dict(zip(("field_a", "field_b", "field_c"), operands, strict=False))
        lines.append({"field_name": f.new(kind), "calc_type": function, **letters, "value_type": kind})
        lines[-1]["conversion_mask"] = f.mask(kind) if function != "CONSTANT" else ""
        return lines[-1]["field_name"]

    def operand(kinds):
        return calculation("CONSTANT", [f.randint(-2, 3)], "Integer") if kinds is None else f.field(*kinds)

    lines = []
    for _ in f.times(3):
        functions, operands, results = f.choice(CALCULATIONS)
        calculation(f.choice(functions.split()), [operand(kinds) for kinds in operands], f.choice(results))
    f.add("Calculator", calculation=lines)


def formula(f):
    kind = f.choice(list(FORMULAS))
    operands = {"n": NUMERIC, "m": NUMERIC, "s": TEXT, "t": TEXT}
    text = f.choice(FORMULAS[kind].split(" | ")).format(**{key: f"[{f.field(*of)}]" for key, of in operands.items()})
    f.add("Formula", formula={"field_name": f.new(kind), "formula_string": text, "value_type": kind})


def _edit_text(f, type, **settings):
    names = {"in_stream_name": f.field("String"), "out_stream_name": f.new("String") if f.maybe() else None}
    f.add(type, fields={"field": names | settings})


def string_operations(f):
    choices = {
        "trim_type": "left right both",
        "lower_upper": "lower upper",
        "padding_type": "left right",
        "mask_xml": "escapexml cdata unescapexml escapesql escapehtml",
        "digits": "digits_only remove_digits",
        "remove_special_characters": "espace cr lf crlf tab",
    }
    chosen = {tag: f.choice(words.split()) if f.maybe(0.35) else "none" for tag, words in choices.items()}
    padding = {"pad_char": f.one("0", "*", " "), "pad_len": f.randint(1, 8)}
    _edit_text(f, "StringOperations", init_cap=f.one("no", "no", "yes"), **chosen, **padding)


def strings_cut(f):
    _edit_text(f, "StringCut", cut_from=f.randint(-2, 3), cut_to=f.randint(-4, 6))


def replace_in_string(f):
    regex = f.maybe()
    search = f.one(r"\s+", "^.", "[a-z]", r"(\w)(\w)", ".$", "b*", r"\W") if regex else f.one("a", "é", " ", ".", "中")
    options = {tag: f.one("yes", "no") for tag in ("whole_word", "case_sensitive", "is_unicode")}
    options |= {"replace_string": search, "replace_by_string": f.one("", "_", "<$0>", "文")}
    _edit_text(f, "ReplaceString", use_regex="yes" if regex else "no", **options)


def regex_evaluation(f):
    options = {tag: f.maybe() for tag in ("caseinsensitive", "dotall", "unicode", "allowcapturegroups")}
    options |= {"matcher": f.field("String"), "script": f.one(r"(\w+).*", "(a)?.", r"\s*(.)", "(é|b).*", r"(\D*)")}
    result = f.new("Boolean")
    groups = [{"name": f.new("String"), "type": "String"}] if options["allowcapturegroups"] else []
    f.add("RegexEval", resultfieldname=result, fields={"field": groups}, **options)


def concat_fields(f):
    joined = [
        {"name": name, "type": f.fields[name], "format": f.mask(f.fields[name]), "nullif": f.one("", "?")}
        | {"trim_type": f.one("none", "both"), "length": f.one(-1, -1, 12), "precision": -1}
        for name in f.some(3)
    ]
    f.add(
        "ConcatFields",
        separator=f.one(";", "-", " ", ""),
        enclosure=f.one("", '"'),
        enclosure_forced=f.maybe(0.2),
        format="DOS",
        encoding="UTF-8",
        file={"pad": f.maybe(0.2), "fast_dump": f.maybe(0.2)},
        fields={"field": joined},
        ConcatFields={"targetFieldName": f.new("String"), "targetFieldLength": 0, "removeSelectedFields": False},
    )


def split_fields(f):
    del f.fields[source := f.field("String")]
    parts = [
        {"name": f.new("String"), "type": "String", "trimtype": f.one("none", "both"), "ifnull": f.one("", "?")}
        for _ in f.times(3)
    ]
    f.add("FieldSplitter", splitfield=source, delimiter=f.one(",", " ", "b"), fields={"field": parts})


def if_null(f):
    listed = [
        {"name": name, "value": f.value(f.fields[name]) or "?", "mask": GRID_MASKS.get(f.fields[name])}
        for name in f.some(3)
    ]
    f.add("IfNull", selectFields=True, fields={"field": listed})


def null_if(f):
    name = f.field("String", *NUMERIC)
    f.add("NullIf", fields={"field": {"name": name, "value": f.value(f.fields[name])}})


def value_mapper(f):
    source = f.field("String", "Integer", "Boolean")
    values = sorted({f.value(f.fields[source]) for _ in range(6)})
    pairs = [{"source_value": value, "target_value": f.value("String")} for value in values]
    target = f.new("String") if f.maybe() or f.fields[source] != "String" else None
    f.add(
        "ValueMapper",
        field_to_use=source,
        target_field=target,
        non_match_default=f.one("", "other"),
        fields={"field": pairs},
    )


def number_range(f):
    rules = [
        {"lower_bound": low, "upper_bound": low + f.one(1, 2.5, 100), "value": f"from {low}"} for low in (-2.5, 0, 1)
    ]
    source = f.field(*NUMERIC)
    f.add("NumberRange", inputField=source, outputField=f.new("String"), fallBackValue="none", rules={"rule": rules})


def checksum(f):
    kind, listed = f.one("CRC32", "ADLER32", "MD5", "SHA-1"), [{"name": name} for name in f.some(3)]
    f.add(
        "CheckSum",
        checksumtype=kind,
        resultfieldName=f.new("Integer" if "32" in kind else "String"),
        resultType="hexadecimal",
        compatibilityMode=False,
        evaluationMethod=f.one("BYTES", "PENTAHO_STRINGS", "NATIVE_STRINGS"),
        fields={"field": listed},
    )


def csv_out_and_in(f):
    layout = {"separator": f.one(";", ","), "enclosure": '"', "header": f.maybe(), "encoding": "UTF-8"}
    columns = [
        {"name": name, "type": kind, "format": f.mask(kind) or GRID_MASKS.get(kind), "length": -1, "precision": -1}
        | {"trim_type": f.one("none", "none", "both")}
        for name, kind in f.fields.items()
    ]
    path = f.write(fields={"field": columns}, dump=0, enclosure_forced=True, **layout)
    f.add("BlockingStep", pass_all_rows=False)
    f.add("GetVariable", fields={"field": {"name": "path", "variable": path, "type": "String"}})
    options = {"lazy_conversion": f.maybe(), "newline_possible": True, "buffer_size": 50000}
    f.add("CsvInput", filename_field="path", fields={"field": columns}, **layout, **options)


RECIPES = [
    *(select_values, formula, string_operations, strings_cut, replace_in_string, regex_evaluation, concat_fields),
    *(split_fields, if_null, null_if, value_mapper, number_range, checksum, csv_out_and_in),
    *[change_types] * 2,
    *[calculator] * 4,
]
