"""Random jobs: chains with forks, joins, loops and parallel branches, whose probes log what they see."""

from benchmarks.differential.jobs import transformations
from benchmarks.differential.jobs.nest import SHOWN
from tests.support.kettle import entry, job

PROBE = """
var r = previous_result, keys = [], names = [], files = r.getResultFilesList();
for (var i = 0; i < rows.length; i++) keys.push(rows[i].getString('k', '-'));
for (var i = 0; i < files.size(); i++) names.push('' + files.get(i).getFile().getName().getBaseName());
_entry_.logBasic('entry NAME ok=' + r.getResult() + ' errors=' + errors + ' rows=' + keys + ' files=' + names.sort()
  + ' read=' + lines_read + ' nr=' + nr + ' ' + _entry_.environmentSubstitute('SHOWN'));
r.getResult();
""".replace("SHOWN", SHOWN)
AGAIN = """
var turn = Number(parent_job.getVariable('NAME', '0')) + 1;
parent_job.setVariable('NAME', '' + turn);
turn % 2 == 1 && turn < 100;
"""
"""True every other time. Without the limit, a loop that reaches it twice in a round would never end."""
SEEING_ERRORS = ("EVAL", "WRITE_TO_LOG")


class Graph:
    """One job."""

    def __init__(self, nest, place):
        self.nest = nest
        self.place = place
        self.entries = []
        self.hops = []

    def write(self, name):
        nest, line = self.nest, ["Start"]
        for _ in range(nest.randint(1, 3)):
            sources = [line[-1] if nest.maybe(0.8) else nest.choice(line)]
            if nest.maybe(0.12):
                sources.append(nest.choice(line))
            line.append(self.follow(sources, self.any_entry(self.place)))
            if nest.maybe(0.6):
                self.follow(line[-1:], self.probe(), "*>")
        if nest.maybe(0.25):
            again = self.follow(line[-1:], self.script("again", AGAIN), "*>")
            self.hops.append(f"{again} > {nest.choice(line[1:])}")
        elif nest.maybe(0.25):
            self.launch_in_parallel(line[-1])
        path = nest.folder / self.place.folder / f"{name}.kjb"
        return job(*self.entries, hops=self.hops, parameters=nest.declared(), path=path, start={"draw": True})

    def follow(self, sources, new, sign=None):
        self.entries.append(new | {"draw": True})
        self.link(sources, new["name"], sign)
        return new["name"]

    def link(self, sources, target, sign=None):
        for source in dict.fromkeys(sources):
            self.hops.append(f"{source} {sign or self.nest.one('*>', '*>', '*>', '*>', '>', '>', '!>')} {target}")

    def launch_in_parallel(self, source):
        """Either no branch changes the rows, or there are none and only the first gives any."""
        nest, place = self.nest, self.place._replace(in_parallel=True, keeps_rows=True)
        nest.is_parallel = True
        places = [place] * nest.randint(1, 3)
        if not self.place.keeps_rows and nest.maybe(0.3):
            launcher = self.transformation_entry(place) | {"clear_rows": True}
            places[0] = place._replace(keeps_rows=False)
        else:
            launcher = self.any_entry(place)
        self.follow([source], launcher | {"parallel": True}, "*>")
        heads = sorted(map(self.any_entry, places), key=lambda head: head["type"] in SEEING_ERRORS)
        ends = [self.follow([launcher["name"]], head) for head in heads]
        if nest.maybe(0.6):
            self.follow(ends, nest.one(self.probe, self.probe, self.dummy)())

    def any_entry(self, place):
        makers = [self.transformation_entry] * 4 + [self.plain] * 2 + [self.job_entry] * 4 * (place.depth > 0)
        if not place.in_parallel:
            makers += [self.set_variables] * 4
        return self.nest.choice(makers)(place)

    def script(self, stem, text):
        name = self.nest.name(stem)
        return entry("EVAL", name, script=text.replace("NAME", name))

    def probe(self):
        return self.script("probe", PROBE)

    def dummy(self):
        return entry("SPECIAL", self.nest.name("dummy"), start=False, dummy=True)

    def plain(self, place):
        nest = self.nest
        note = nest.name("note")
        choices = [
            entry("WRITE_TO_LOG", note, logmessage=f"entry {note} {SHOWN}", loglevel="Basic", logsubject="note"),
            entry("SUCCESS", nest.name("success")),
            entry("FILE_EXISTS", nest.name("false"), filename=nest.folder / "absent"),
            entry("TRANS", nest.name("missing"), **nest.reference(place, nest.folder / "absent.ktr")),
            self.script("throws", "throw 'no'"),
            self.dummy(),
        ]
        if not place.in_parallel:
            choices.append(entry("ABORT", nest.name("abort"), message="stop"))
            choices.append(self.script("sets", f"{nest.one('parent_job', '_entry_')}.setVariable('A', 'NAME'); true"))
        return nest.choice(choices)

    def set_variables(self, _):
        nest = self.nest
        scopes = ("CURRENT_JOB", "CURRENT_JOB", "PARENT_JOB", "ROOT_JOB", "JVM")
        lines = [
            {"variable_name": name, "variable_value": nest.value(name), "variable_type": nest.choice(scopes)}
            for name in nest.some(0.4)
        ]
        settings = {"replacevars": nest.maybe(0.8), "file_variable_type": "JVM", "fields": {"field": lines}}
        return entry("SET_VARIABLES", nest.name("set"), **settings)

    def job_entry(self, place):
        path = write_job(self.nest, self.nest.below(place))
        return self.call("JOB", place, path)

    def transformation_entry(self, place):
        nest = self.nest
        path = transformations.write(nest, nest.below(place), write_job)
        clears = {"clear_rows": not place.keeps_rows and nest.maybe(0.15), "clear_files": nest.maybe(0.15)}
        return self.call("TRANS", place, path) | clears

    def call(self, type, place, path):
        nest = self.nest
        listed = [
            {"name": name, "stream_name": nest.one("", "", "k", "maybe"), "value": nest.one("", nest.value(name))}
            for name in nest.some(0.25)
        ]
        return entry(
            type,
            nest.name("call"),
            **nest.reference(place, path),
            exec_per_row=not place.keeps_rows and nest.maybe(0.25),
            arg_from_previous=nest.maybe(0.15),
            params_from_previous=nest.maybe(0.2),
            argument0=nest.one("", "", "", "listed", "${B}"),
            wait_until_finished=True,
            parameters={"pass_all_parameters": nest.maybe(0.7), "parameter": listed},
        )


def write_job(nest, place):
    return Graph(nest, place).write(nest.name("job"))


def write_main(nest, place):
    """It may fetch rows, calls a job, and logs what is left."""
    graph = Graph(nest, place)
    last = "Start"
    if nest.maybe():
        path = transformations.save(nest, place, transformations.giving_rows(nest))
        last = graph.follow([last], entry("TRANS", "rows", **nest.reference(place, path)))
    last = graph.follow([last], graph.job_entry(place), "*>")
    graph.follow([last], graph.probe(), "*>")
    declared = nest.declared() | {name: nest.one("", "top") for name in nest.parameters}
    return job(
        *graph.entries, hops=graph.hops, parameters=declared, path=nest.folder / "main.kjb", start={"draw": True}
    )
