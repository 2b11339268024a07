"""Example settings for each step that needs no server. A name is a type id, then perhaps a remark."""

from typing import NamedTuple

from tests.steps.keyed.steps import combination, dimension, join, keyed, synchronize
from tests.support.kettle import fields

LAYOUT = "id:Integer, team:Integer, amount:Number, day:Date:yyyy-MM-dd, name, code, email, card, tags"


class Example(NamedTuple):
    settings: dict
    inputs: str = "a"
    """The steps that hops come from. `a` and `b` give the rows; `few` gives a hundred of them, and `one` the first."""
    share: int = 1
    """It gets one in so many rows: it starts a run, touches a file or compares all pairs for each."""
    after: tuple[str, ...] = ()
    """The examples that write its file, or else that stand in front of it."""


def on(inputs="a", share=1, after=(), /, **settings):
    return Example(settings, inputs, share, after)


def reads(writer, /, **settings):
    return Example(settings, "", after=(writer,))


def on_table(step):
    settings = {tag: value for tag, value in step.items() if tag not in ("name", "type")}
    return Example(settings | {"commit": 10_000}, share=10)


def each(keys, *rows, tag="field"):
    """Repeated elements, from their tags and the values of each."""
    return {tag: [dict(zip(keys.split(), row, strict=False)) for row in rows]}


def names(*wanted):
    return {"field": [{"name": name} for name in wanted]}


def calculation(function, type, *operands):
    return on(
        **each("field_name calc_type value_type field_a field_b", ("x", function, type, *operands), tag="calculation")
    )


def formula(text):
    return on(**each("field_name formula_string value_type", ("x", text, "Number"), tag="formula"))


def paths(tag, prefix=""):
    return {"field": [field | {tag: prefix + field["name"]} for field in ALL["field"]]}


def called(name):
    return {"specification_method": "filename", "filename": f"${{Internal.Entry.Current.Directory}}/{name}"}


ALL, TEAM, KEY = fields(LAYOUT), names("team"), {"key": "id"}
STORED = each("path name type", ("id", "id", "Integer"), ("amount", "amount", "Number"), ("name", "name", "String"))
WRITTEN = each("path name type", ("id", "id", "Long"), ("amount", "amount", "Double"), ("name", "name", "String"))
TOTALS = each("aggregate subject type", ("sum", "amount", "SUM"), ("last", "name", "LAST"), ("n", "code", "COUNT_ALL"))
CSV = {"separator": ",", "enclosure": '"', "header": True, "fields": ALL}
CLASS = """public boolean processRow(StepMetaInterface m, StepDataInterface d) throws KettleException {
  Object[] row = getRow();
  if (row == null) { setOutputDone(); return false; }
  putRow(data.outputRowMeta, row);
  return true;
}"""
SHEET = {"header": True, "fields": ALL}
PATH = ("GetVariable",)
TEXTS = {"path": "note.xml", "to": "copy", "command": "hostname", "table": "t", "sql": "select 1 as x", "op": "U"}

EXAMPLES = {
    # Flow
    "Abort": on(row_threshold=10**9),
    "Append": on("a b", head_name="a", tail_name="b"),
    "BlockUntilStepsFinish": on(steps=each("name CopyNr", ("a", 0), tag="step")),
    "BlockingStep": on(pass_all_rows=True),
    "Delay": on(timeout=0, scaletime="milliseconds"),
    "DetectEmptyStream": on(),
    "DetectLastRow": on(resultfieldname="x"),
    "Dummy": on(),
    "FilesFromResult": on(""),
    "FilesToResult": on("a", 100, PATH, filename_field="path", file_type="GENERAL"),
    "FilterRows": on(compare=each("leftvalue function rightvalue", ("amount", ">", "team"), tag="condition")),
    "PrioritizeStreams": on("a b", steps={"step": [{"name": "a"}, {"name": "b"}]}),
    "RowsFromResult": on(""),
    "RowsToResult": on(),
    "StepsMetrics": on("", steps=each("name CopyNr", ("end", 1), tag="step"), stepnamefield="x"),
    "SwitchCase": on(fieldname="code", cases=each("value target_step", ("C1", "end"), tag="case")),
    "WriteToLog": on(loglevel="log_level_basic", fields=names("id", "name")),
    # New rows and values
    "Constant": on(fields=each("name type nullif", ("x", "Integer", 1))),
    "DataGrid": on("", fields=fields("x:Integer"), data={"line": [{"item": n} for n in range(100)]}),
    "GetVariable": on(fields=each("name variable type", *((name, text, "String") for name, text in TEXTS.items()))),
    "RandomCCNumberGenerator": on(
        "", fields=each("cctype cclen ccsize", ("Visa", 16, "${ROWS}")), cardNumberFieldName="x"
    ),
    "RandomValue": on(fields=each("name type", ("x", "random number"), ("y", "random string"), ("z", "random uuid4"))),
    "RowGenerator": on("", limit="${ROWS}", fields=each("name type nullif", ("x", "Integer", 1))),
    "Sequence": on(valuename="x", use_counter=True, start_at=1, increment_by=1, max_value=10**9),
    "SetVariable": on("one", fields=each("field_name variable_name variable_type", ("id", "ID", "JVM"))),
    "StepMetastructure": on(outputRowcount=True, rowcountField="x"),
    "SystemInfo": on(fields=each("name type", ("x", "system date (variable)"), ("y", "Hostname"))),
    # Groups and shapes
    "AnalyticQuery": on(group=TEAM, fields=each("aggregate subject type valuefield", ("x", "amount", "LAG", 1))),
    "CloneRow": on(nrclones=1, addclonenum=True, clonenumfield="x"),
    "ClosureGenerator": on(parent_id_field="team", child_id_field="id", distance_field="x", is_root_zero=True),
    "Denormaliser": on(
        key_field="code",
        group=TEAM,
        fields=each("field_name key_value target_name target_type", ("amount", "C1", "x", "Number")),
    ),
    "Flattener": on(field_name="tags", fields=names("x", "y")),
    "GroupBy": on(group=TEAM, fields=TOTALS),
    "GroupBy, all rows": on(
        group=TEAM, all_rows=True, fields=each("aggregate subject type", ("x", "amount", "CUM_SUM"))
    ),
    "MemoryGroupBy": on(group=TEAM, fields=TOTALS),
    "Normaliser": on(typefield="x", fields=each("name value norm", ("name", "n", "y"), ("code", "c", "y"))),
    "ReservoirSampling": on(reservoir_sampling={"sample_size": 100, "seed": 1}),
    "SampleRows": on(linesrange="1..50,70", linenumfield="x"),
    "Unique": on(fields=TEAM, count_rows=True, count_field="x"),
    "UniqueRowsByHashSet": on(fields=names("name")),
    "UnivariateStats": on(
        univariate_stats={"source_field_name": "amount", "mean": True, "stdDev": True, "median": True}
    ),
    # Sorts and joins
    "JoinRows": on("a one", main="a"),
    "MergeJoin": on("a b", step1="a", step2="b", keys_1=KEY, keys_2=KEY),
    "MergeRows": on("a b", reference="a", compare="b", keys=KEY, values={"value": ["name", "amount"]}, flag_field="x"),
    "MultiwayMergeJoin": on("a b", number_input=2, step0="a", step1="b", keys={"key": ["id", "id"]}),
    "SortRows": on(fields=each("name ascending", ("name", True))),
    "SortedMerge": on("a b", fields=each("name ascending", ("id", True))),
    "StreamLookup": on(
        "a b",
        **{"from": "b"},
        lookup={"key": {"name": "team", "field": "id"}, "value": {"name": "name", "rename": "x"}},
    ),
    # Fields
    "Calculator": calculation("MULTIPLY", "Number", "amount", "team"),
    "Calculator, dates": calculation("ADD_DAYS", "Date", "day", "team"),
    "Calculator, edit distance": calculation("LEVENSHTEIN_DISTANCE", "Integer", "name", "email"),
    "Calculator, Soundex": calculation("SOUNDEX", "String", "name"),
    "CheckSum": on(checksumtype="MD5", resultfieldName="x", resultType="hexadecimal", fields=names("id", "name")),
    "CheckSum, CRC32": on(checksumtype="CRC32", resultfieldName="x", fields=names("id", "name")),
    "ConcatFields": on(separator=";", fields=ALL, ConcatFields={"targetFieldName": "x"}),
    "CreditCardValidator": on(fieldname="card", resultfieldname="x", cardtype="y", notvalidmsg="z"),
    "FieldSplitter": on(splitfield="tags", delimiter=",", fields=fields("x, y:Integer")),
    "FieldsChangeSequence": on(resultfieldName="x", start=1, increment=1, fields=TEAM),
    "FuzzyMatch": on(
        "a few",
        10,
        **{"from": "few"},
        lookupfield="name",
        mainstreamfield="name",
        outputmatchfield="x",
        closervalue=True,
        maximalValue=5,
    ),
    "IfNull": on(selectFields=True, fields=each("name value", ("code", "none"))),
    "MailValidator": on(emailfield="email", resultfieldname="x"),
    "NullIf": on(fields=each("name value", ("code", "C1"))),
    "NumberRange": on(
        inputField="amount", outputField="x", rules=each("lower_bound upper_bound value", (0, 50, "low"), tag="rule")
    ),
    "RegexEval": on(
        script=r"(\w+)@(.+)",
        matcher="email",
        resultfieldname="x",
        allowcapturegroups=True,
        fields=fields("y:String, z:String"),
    ),
    "ReplaceString": on(
        fields=each("in_stream_name use_regex replace_string replace_by_string", ("email", "yes", "[0-9]+", "#"))
    ),
    "SelectValues": on(
        fields=each("name type conversion_mask", ("day", "String", "dd.MM.yyyy"), ("card", "Integer", "#"), tag="meta")
    ),
    "SetValueConstant": on(fields=each("name value", ("code", "x"))),
    "SetValueField": on(fields=each("name replaceby", ("code", "name"))),
    "SplitFieldToRows3": on(splitfield="tags", delimiter=",", newfield="x"),
    "StringCut": on(fields=each("in_stream_name out_stream_name cut_from cut_to", ("name", "x", 1, 5))),
    "StringOperations": on(
        fields=each("in_stream_name trim_type lower_upper init_cap", ("name", "both", "lower", "yes"))
    ),
    "Validator": on(validator_field={"name": "email", "max_length": 99, "regular_expression": ".+@.+"}),
    "ValueMapper": on(field_to_use="code", target_field="x", fields=each("source_value target_value", ("C1", "one"))),
    # Scripts
    "Formula": formula("IF([team] > 5; [amount] * 2; LEN([name]))"),
    "Janino": formula("team > 5 ? amount * 2 : name.length()"),
    "JavaFilter": on(condition='name.startsWith("A") && amount > 5'),
    "ScriptValueMod": on(
        jsScripts=each("jsScript_type jsScript_script", (0, "var x = amount * 2;"), tag="jsScript"),
        fields=each("name rename type", ("x", "x", "Number")),
    ),
    "UserDefinedJavaClass": on(
        definitions=each(
            "class_type class_name class_source", ("TRANSFORM_CLASS", "Processor", CLASS), tag="definition"
        )
    ),
    # Other runs
    "JobExecutor": on("a", 1000, **called("inner.kjb"), group_size=1),
    "Mapping": on(**called("mapping.ktr")),
    "MetaInject": on("one", **called("mapping.ktr"), no_execution=True),
    "SimpleMapping": on(**called("mapping.ktr")),
    "SingleThreader": on(
        **called("mapping.ktr"), batch_size=100, inject_step="MappingInput", retrieve_step="MappingOutput"
    ),
    "TransExecutor": on("a", 1000, **called("inner.ktr"), group_size=1),
    # Files of rows
    "TextFileOutput": on(**CSV, file={"name": "rows", "extention": "csv"}),
    "TextFileOutput, GZip": on(**CSV, file={"name": "rows"}, compression="GZip"),
    "TextFileOutput, fixed width": on(
        format="UNIX", file={"name": "fixed", "pad": True}, fields=each("name type length", ("name", "String", 30))
    ),
    "HadoopFileOutputPlugin": on(**CSV, file={"name": "local"}),
    "CsvInput": reads("TextFileOutput", **CSV, filename="rows.csv"),
    "ParallelGzipCsvInput": reads("TextFileOutput, GZip", **CSV, filename="rows.gz"),
    "FixedInput": reads(
        "TextFileOutput, fixed width",
        filename="fixed",
        line_feed=True,
        line_width=30,
        file_type="UNIX",
        fields=each("name type width", ("name", "String", 30)),
    ),
    **dict.fromkeys(
        ("TextFileInput", "OldTextFileInput", "HadoopFileInputPlugin"),
        reads("TextFileOutput", **CSV, nr_headerlines=1, format="mixed", file={"name": "rows.csv", "type": "CSV"}),
    ),
    "GetFilesRowsCount": reads(
        "TextFileOutput", file={"name": "rows.csv"}, rowseparator_format="LINEFEED", rows_count_fieldname="x"
    ),
    "LoadFileInput": reads(
        "TextFileOutput", file={"name": "rows.csv"}, fields=each("name type element_type", ("x", "String", "content"))
    ),
    "PropertyOutput": on(keyfield="email", valuefield="name", file={"name": "rows", "extention": "properties"}),
    "PropertyInput": reads(
        "PropertyOutput", file={"name": "rows.properties"}, fields=each("name type column", ("x", "String", "value"))
    ),
    "CubeOutput": on(file={"name": "rows.cube"}),
    "CubeInput": reads("CubeOutput", file={"name": "rows.cube"}),
    "SQLFileOutput": on(connection="db", table="t", file={"name": "rows", "extention": "sql"}),
    "ExcelOutput": on("a", 20, **SHEET, file={"name": "rows", "extention": "xls"}),
    "TypeExitExcelWriterStep": on(**SHEET, file={"name": "rows", "extention": "xlsx", "if_file_exists": "new"}),
    "ExcelInput": reads("TypeExitExcelWriterStep", **SHEET, spreadsheet_type="POI", file={"name": "rows.xlsx"}),
    "AvroOutput": on(filename="rows.avro", overrideOutput=True, namespace="n", recordName="r", fields=WRITTEN),
    "AvroOutputPlugin": on(
        filename="plugin.avro",
        create_schema_file=True,
        namespace="n",
        recordname="r",
        fields=each("name avrotype", ("id", 5), ("name", 6)),
    ),
    "AvroInput": reads("AvroOutput", avro_filename="rows.avro", fields=STORED),
    "AvroInputNew": reads("AvroOutput", dataLocation="rows.avro", fields=STORED),
    "ParquetOutput": on(filename="rows.parquet", overrideOutput=True, fields=WRITTEN),
    "ParquetInput": reads("ParquetOutput", file={"name": "rows.parquet"}, fields=STORED),
    "JsonOutput": on(
        operation_type="writetofile",
        jsonBloc="data",
        nrRowsInBloc=0,
        fields=paths("element"),
        file={"name": "rows", "extention": "json"},
    ),
    "JsonOutput, a value a row": on(outputValue="json", jsonBloc="data", nrRowsInBloc=1, fields=paths("element")),
    "JsonInput": reads(
        "JsonOutput",
        file={"name": "rows.json"},
        fields=each("name type path", ("x", "Integer", "$.data[*].id"), ("y", "String", "$.data[*].name")),
    ),
    "JsonInput, a value a row": on(
        "a",
        1,
        ("JsonOutput, a value a row",),
        IsInFields=True,
        valueField="json",
        fields=each("name type path", ("x", "String", "$.data[*].name")),
    ),
    "YamlInput": on(
        "a",
        100,
        ("JsonOutput, a value a row",),
        IsInFields=True,
        valueField="json",
        fields=each("name type path", ("x", "String", "data")),
    ),
    "XMLOutput": on(
        file={"name": "rows", "extention": "xml"}, xml_main_element="rows", xml_repeat_element="row", fields=ALL
    ),
    "getXMLData": reads("XMLOutput", file={"name": "rows.xml"}, loopxpath="/rows/row", fields=paths("xpath")),
    "XMLInputStream": reads(
        "XMLOutput", filename="rows.xml", includeXmlDataNameField=True, includeXmlDataValueField=True
    ),
    "AddXML": on(valueName="xml", xml_repeat_element="row", fields=fields("id:Integer, name:String")),
    "XMLJoin": on(
        "document a",
        10,
        ("AddXML",),
        targetXMLstep="document",
        targetXMLfield="target",
        sourceXMLstep="before",
        sourceXMLfield="xml",
        targetXPath="/rows",
        valueXMLfield="x",
    ),
    "XSDValidator": on("a", 10, ("AddXML",), xmlstream="xml", xdsfilename="row.xsd", resultfieldname="x"),
    "XSLT": on("a", 10, ("AddXML",), fieldname="xml", xslfilename="row.xsl", resultfieldname="x"),
    "XBaseInput": on("", file_dbf="rows.dbf"),
    # An SQLite file, whose table `t` has every other row
    "TableInput": on("", connection="db", sql="select * from t"),
    "TableOutput": on(connection="db", table="plain", commit=10_000),
    "DBLookup": on_table(keyed("DBLookup", ["id"], [{"name": "tk"}])),
    "DBJoin": on_table(join("select tk from t where id = ?", "id")),
    "InsertUpdate": on_table(keyed("InsertUpdate", ["id"], ["!id", "name"])),
    "Update": on_table(keyed("Update", ["id"], ["name"], error_ignored=True)),
    "Delete": on_table(keyed("Delete", ["id"])),
    "SynchronizeAfterMerge": on_table(synchronize(["id"], ["name"]))._replace(after=PATH),
    "DimensionLookup": on_table(dimension(["id"], {"name": "Insert"})),
    "CombinationLookup": on_table(combination(["id"])),
    "ExecSQL": on("a", 100, connection="db", sql="select 1", execute_each_row=True),
    "ExecSQLRow": on("a", 100, PATH, connection="db", sql_field="sql"),
    "DynamicSQLRow": on("a", 100, PATH, connection="db", sql_fieldname="sql", sql="select 1 as x"),
    "TableExists": on("a", 100, PATH, connection="db", tablenamefield="table", resultfieldname="x"),
    "ColumnExists": on("a", 100, connection="db", tablename="t", columnnamefield="name", resultfieldname="x"),
    "GetTableNames": on("", connection="db", includeTable=True, tablenamefieldname="x"),
    # Files and programs, a row each
    "ExecProcess": on("a", 10_000, PATH, processfield="command", resultfieldname="x"),
    "ChangeFileEncoding": on(
        "a", 1000, PATH, sourcefilenamefield="path", targetfilenamefield="to", targetencoding="UTF-16"
    ),
    "FileExists": on("a", 100, PATH, filenamefield="path", resultfieldname="x"),
    "FileLocked": on("a", 100, PATH, filenamefield="path", resultfieldname="x"),
    "GetFileNames": on("a", 100, PATH, filefield=True, filename_Field="path"),
    "GetSubFolders": on("", file={"name": "."}),
    "ProcessFiles": on("a", 1000, PATH, sourcefilenamefield="path", targetfilenamefield="to", overwritetargetfile=True),
    "ZipFile": on("a", 1000, PATH, sourcefilenamefield="path", targetfilenamefield="name"),
}
