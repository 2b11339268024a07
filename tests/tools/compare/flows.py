"""Small flows for the tests of compare."""

from tests.support.kettle import entry, grid, step, transformation

PEOPLE = [(1, "Ann"), (2, "Bob"), (3, "Cé")]


def people():
    return grid("id:Integer, name", PEOPLE, name="people")


def sql(text, name="sql", connection="db"):
    return entry("SQL", name, connection=connection, sql=text, useVariableSubstitution=True, sendOneStatement=True)


def table_input(text, name="read", connection="db"):
    return step("TableInput", name, connection=connection, sql=text)


def table_output(table, name="write", connection="db"):
    return step("TableOutput", name, connection=connection, table=table, commit=100)


def text_output(file, name="export", **more):
    file = {"name": file, "extention": "csv", **more}
    return step("TextFileOutput", name, file=file, separator=";", format="UNIX", encoding="UTF-8")


def constant(name, value):
    return step("Constant", name, fields={"field": [{"name": name, "type": "String", "nullif": value}]})


def above(field, least, target, name="filter"):
    value = {"name": "least", "type": "Integer", "text": least, "isnull": False}
    condition = {"leftvalue": field, "function": ">", "value": value}
    return step("FilterRows", name, send_true_to=target, compare={"condition": condition})


def shell(script, name="shell"):
    return entry("SHELL", name, insertScript=True, script=script)


def called(*steps, name="load", **options):
    """An entry that runs these steps, from a file beside the job."""
    transformation(*steps, path=f"{name}.ktr", **options)
    return entry("TRANS", name, filename=f"${{Internal.Entry.Current.Directory}}/{name}.ktr")
