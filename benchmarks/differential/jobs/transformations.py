"""Random transformations: a line of steps that logs its variables, sets some, and calls a file in one of six ways."""

from benchmarks.differential.jobs.nest import SHOWN, VARIABLES
from tests.support.kettle import fields, grid, step, transformation

LAYOUT = "k, maybe"
PLACES = (
    "here=${Internal.Entry.Current.Directory} job=${Internal.Job.Filename.Directory} "
    "name=${Internal.Transformation.Name}"
)
PATH = {"mapping": {"main_path": True}}


def save(nest, place, steps):
    path = nest.folder / place.folder / f"{nest.name('trans')}.ktr"
    drawn = [each | {"copies": 1, "distribute": True, "GUI": {"draw": True}} for each in steps]
    counted = {"field": {"id": "LINES_READ", "enabled": True, "name": "LINES_READ", "subject": "probe"}}
    log = {"trans-log-table": counted} if nest.maybe(0.3) else {}
    return transformation(*drawn, parameters=nest.declared(), path=path, size_rowset=100, log=log)


def rows(nest, count):
    return grid(LAYOUT, [(nest.name("r"), nest.one(None, nest.name("m"))) for _ in range(count)])


def giving_rows(nest):
    return [rows(nest, 2), step("RowsToResult")]


def write(nest, place, write_job):
    """One that an entry, an executor or an injection runs. Only one with a single row can fail without a race."""
    kind = nest.one("one", "one", "one", "one", "two", "two", "given", "arguments", "fails", "cannot start")
    if kind == "given":
        return save(nest, place, [step("RowsFromResult", fields=fields(LAYOUT)), probe(nest, "k")])
    if kind == "arguments":
        wanted = [{"name": f"a{number}", "type": f"command line argument {number}"} for number in (1, 2)]
        return save(nest, place, [step("SystemInfo", fields={"field": wanted}), probe(nest, "a1", "a2")])
    if kind == "fails":
        abort = step("Abort", row_threshold=0, abort_option="ABORT_WITH_ERROR")
        return save(nest, place, [rows(nest, 1), probe(nest), abort])
    if kind == "cannot start":
        return save(nest, place, [rows(nest, 1), step("Mapping", **nest.reference(place, nest.folder / "absent.ktr"))])
    steps = [rows(nest, 1 if kind == "one" else 2), *body(nest, place, write_job, kind == "one")]
    if steps[-1]["name"] == "probe":
        steps += nest.one([], [step("FilesToResult", filename_field="k", file_type="GENERAL")])
        if not place.keeps_rows and nest.maybe(0.7):
            steps.append(step("RowsToResult"))
    return save(nest, place, steps)


def body(nest, place, write_job, is_one_row):
    steps = [probe(nest)]
    if is_one_row and not place.in_parallel and nest.maybe():
        steps.append(nest.one(set_variables, set_variables, script)(nest))
    if place.depth >= 0 and nest.maybe(0.55):
        callers = [job_executor, trans_executor, trans_executor, injection] + [
            mapping,
            mapping,
            single_threader,
        ] * is_one_row
        steps.append(nest.choice(callers)(nest, place, write_job))
    return steps


def probe(nest, *names):
    """It logs once for each row. The values of the named fields follow on lines of their own."""
    listed = {"field": [{"name": name} for name in names or ["k"]]}
    message = f"step {nest.name('probe')} {SHOWN} {PLACES}"
    return step(
        "WriteToLog", "probe", loglevel="log_level_basic", displayHeader=True, logmessage=message, fields=listed
    )


def set_variables(nest):
    scopes = ("PARENT_JOB", "GP_JOB", "ROOT_JOB", "JVM")
    lines = [
        {"field_name": nest.one("k", "k", "maybe"), "variable_name": name, "variable_type": nest.choice(scopes)}
        for name in nest.some(0.4)
    ]
    return step("SetVariable", fields={"field": lines})


def script(nest):
    text = f"setVariable('{nest.choice(VARIABLES)}', '{nest.name('script')}', '{nest.choice('pgrs')}');"
    code = {"jsScript_type": 0, "jsScript_name": "Script", "jsScript_script": text}
    return step("ScriptValueMod", compatible=False, optimizationLevel=-1, jsScripts={"jsScript": code})


def reference(nest, place, path):
    folder = nest.one("Entry.Current", "Transformation.Filename", "Job.Filename")
    return nest.reference(place, path, f"Internal.{folder}.Directory")


def passed(nest, *field_names):
    listed = [
        {"variable": name, "field": nest.choice(["", *field_names]), "input": nest.one("", nest.value(name))}
        for name in nest.some(0.3)
    ]
    return {"variablemapping": listed, "inherit_all_vars": nest.maybe(0.7)}


def job_executor(nest, place, write_job):
    file = reference(nest, place, write_job(nest, nest.below(place)))
    return step("JobExecutor", **file, group_size=nest.one(1, 1, 0), parameters=passed(nest, "k", "maybe"))


def trans_executor(nest, place, write_job):
    file = reference(nest, place, write(nest, nest.below(place), write_job))
    size = nest.one(1, 1, 0)
    parameters = passed(nest, "k", "maybe") if size else passed(nest, "k")
    return step("TransExecutor", **file, group_size=size, parameters=parameters)


def injection(nest, place, write_job):
    return step("MetaInject", **reference(nest, place, write(nest, nest.below(place), write_job)))


def single_threader(nest, place, _):
    steps = [step("Injector", fields=fields(LAYOUT)), probe(nest), step("Dummy")]
    file = reference(nest, place, save(nest, nest.below(place), steps))
    listed = [{"name": name, "value": nest.value(name)} for name in nest.some(0.3)]
    parameters = {"pass_all_parameters": nest.maybe(0.7), "parameter": listed}
    return step(
        "SingleThreader", **file, batch_size=1, inject_step="Injector", retrieve_step="Dummy", parameters=parameters
    )


def mapping(nest, place, write_job):
    inner = nest.below(place)
    steps = body(nest, inner, write_job, is_one_row=True)
    path = save(nest, inner, [step("MappingInput", fields=fields(LAYOUT)), *steps, step("MappingOutput")])
    paths = {"input": PATH, "output": PATH, "parameters": passed(nest)}
    return step(nest.one("Mapping", "SimpleMapping"), **reference(nest, place, path), mappings=paths)
