"""Small flows, each with the lines that Kettle 9.3 wrote for the rows of its last step.

Text shows more than values do: masks, signs and lengths.
"""

from pathlib import Path

from tests.support.kettle import fields, run, step, transformation

SIZES = step("StepMetastructure"), step("SelectValues", "sizes", fields=fields("Fieldname, Length, Precision"))
"""Steps that give the length and precision of each field in place of the rows."""

COMMA = {"format": "#,##0.00", "decimal": ",", "group": "."}
"""The columns of a field grid for 1.234,50."""


_OUTPUT = step(
    "TextFileOutput",
    "output",
    separator="|",
    header=True,
    format="UNIX",
    encoding="UTF-8",
    compression="None",
    file={"name": "${Internal.Transformation.Filename.Directory}/out", "extention": "txt"},
)


class Flow:
    def __init__(self, *steps, gives, hops=None, **options):
        self.steps = steps
        self.gives = gives
        self.hops = hops and [*hops, f"{steps[-1]['name']} > output"]
        self.options = options

    def save(self):
        """With the tags that Kettle cannot do without."""
        steps = [{"copies": 1, "GUI": {"draw": True}, **each} for each in (*self.steps, _OUTPUT)]
        return transformation(*steps, hops=self.hops, **self.options)

    def lines(self):
        outcome = run(self.save())
        assert outcome.ok, outcome.errors
        return Path("out.txt").read_text(encoding="utf-8").splitlines()


def listing(kind, *lines, **settings):
    """A step with these lines in its field grid."""
    return step(kind, fields={"field": list(lines)}, **settings)


def as_money(name):
    """A step that shows a field's currency sign."""
    return step("SelectValues", "money", fields={"meta": {"name": name, "conversion_mask": "¤0.00"}})


def rejects(source, tested, gives):
    """The flow of the rows that take the error hop, with their messages and codes."""
    name = tested["name"]
    columns = {"descriptions_valuename": "message", "codes_valuename": "code"}
    return Flow(
        source,
        tested,
        step("Dummy", "good"),
        step("Dummy", "bad"),
        hops=[f"{source['name']} > {name} > good", f"{name} > bad"],
        errors=[{"source_step": name, "target_step": "bad", **columns}],
        gives=gives,
    )
