"""A random transformation while it grows, and the awkward data that it starts from."""

import random

from tests.support.kettle import step

VALUES = {
    "String": [
        *("", " ", "  ", "a", "A", "b", "B", "ab", "Ab", "AB", " a", "a ", "abc def", "O'Neil", "12", "-3.5", "007"),
        *("a;b", "a,b,,c", 'say "hi"', "<a&b>", "x\ty", "two\nlines", "é", "É", "Straße"),
        *("中文", "北京 市", "ｚ", "😀", "a😀b"),
    ],
    "Integer": ["0", "1", "-1", "2", "3", "5", "-7", "10", "15", "25", "100", "-250", "2147483648", "9007199254740993"],
    "Number": [
        *("0", "-0.0", "1", "-1", "0.1", "0.5", "-0.5", "1.5", "2.5", "-2.5", "2.675", "1.005", "0.125", "-0.004"),
        *("100", "1234.5678", "0.00001", "99.995", "123456789012.345", "100000000000000000000"),
    ],
    "BigNumber": [
        *("0", "1", "1.0", "1.50", "-1.5", "2.5", "0.1", "-0.005", "2.675", "100", "1234.5678"),
        *("12345678901234567890.123456789", "0.000000000001"),
    ],
    "Date": [
        *("2021-03-28 01:59:59.999", "2021-03-28 03:00:00.000", "2021-03-27 02:30:00.000", "2021-10-31 02:30:00.000"),
        *("2021-10-30 02:30:00.000", "2021-10-31 00:00:00.000", "2020-02-29 12:00:00.000", "2021-01-31 23:59:59.500"),
        *("2021-01-03 00:00:00.000", "2024-12-30 08:05:09.007", "1970-01-01 00:00:00.000", "1969-12-31 23:59:59.999"),
        *("1900-01-01 00:00:00.000", "2099-07-01 12:00:00.000"),
    ],
    "Boolean": ["Y", "N"],
}  # fmt: skip
ZONE = "Europe/Berlin"
"""The dates above lie around its changes of the clock."""
NUMERIC = ("Integer", "Number", "BigNumber")
MASKS = {
    "String": [""],
    "Boolean": [""],
    "Integer": ["", "#", "0", "000", "#,##0", "0.00", "#;(#)"],
    "Number": ["", "#.#", "0.00", "#,##0.00", "0", "#.###", "0.0%", "0.00E0", "000.0;(000.0)"],
    "BigNumber": ["", "#.#", "0.00", "#,##0.000", "0"],
    "Date": ["", "yyyy-MM-dd", "dd/MM/yy HH:mm", "yyyy-MM-dd HH:mm:ss Z", "EEE d MMM yyyy h:mm a", "yyyyMMddHHmmssSSS"],
}
GRID_MASKS = {"Integer": "#", "Number": "#.#", "BigNumber": "#.#", "Date": "yyyy-MM-dd HH:mm:ss.SSS"}


class Flow(random.Random):
    """The steps so far, and the name and type of each field that leaves the last of them."""

    def __init__(self, seed):
        super().__init__(seed)
        self.seed_number, self.steps, self.hops, self.fields, self.last, self.names = seed, [], [], {}, None, 0
        self.types = {}
        """By step, the types of the fields that have been seen up to it."""

    def one(self, *options):
        return self.choice(options)

    def maybe(self, chance=0.5):
        return self.random() < chance

    def times(self, most):
        return range(self.randint(1, most))

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def new(self, kind):
        self.fields[name := self.name(kind[0].lower())] = kind
        return name

    def having(self, *kinds):
        return [name for name, kind in self.fields.items() if kind in kinds or not kinds]

    def field(self, *kinds):
        """Raises `IndexError` if there is none."""
        return self.choice(self.having(*kinds))

    def some(self, most, *kinds):
        names = self.having(*kinds)
        return self.sample(names, self.choice(range(1, min(most, len(names)) + 1)))

    def value(self, kind):
        return self.choice(VALUES[kind])

    def mask(self, kind):
        return self.choice(MASKS[kind])

    def keep(self, names):
        self.fields = {name: self.fields[name] for name in names}

    def add(self, type, /, after=None, **settings):
        """Put a step behind the last one, or behind those in `after`."""
        name = self.name(type)
        self.hops += [f"{source} > {name}" for source in ([self.last] if after is None else after)]
        self.steps.append(step(type, name, copies=1, distribute=True, GUI={"draw": True}, **settings))
        self.types[name], self.last = self.types.get(self.last, {}) | self.fields, name
        return name

    def grid(self, kinds, rows):
        """Each column draws on a few values, so that there are ties."""
        self.fields, fields, columns = {}, [], []
        for kind in kinds:
            values = self.sample(VALUES[kind], self.randint(2, min(12, len(VALUES[kind])))) + [None] * self.maybe(0.7)
            columns.append(self.choices(values, k=rows))
            length, precision = self.one((-1, -1), (-1, -1), (-1, -1), (9, 0 if kind == "Integer" else 2))
            fields.append(
                {"name": self.new(kind), "type": kind, "format": GRID_MASKS.get(kind), "length": length}
                | {"precision": precision}
            )
        lines = [{"item": list(row)} for row in zip(*columns, strict=True)]
        return self.add("DataGrid", after=[], fields={"field": fields}, data={"line": lines})

    def write(self, after=None, dump=0.1, **settings):
        """A Text file output, to a file of its own. Returns the file's name."""
        path = f"${{OUT}}/{self.seed_number}/{self.name('file')}"
        listed = [
            {"name": name, "type": kind, "format": self.mask(kind), "nullif": self.one("", "NULL", "NULL")}
            | {"trim_type": self.one("none", "none", "both"), "length": self.one(-1, -1, -1, 12), "precision": -1}
            for name, kind in self.fields.items()
        ]
        usual = {
            "separator": self.one(";", ",", "|"),
            "enclosure": self.one('"', '"', ""),
            "enclosure_forced": self.maybe(0.2),
            "enclosure_fix_disabled": False,
            "header": self.maybe(),
            "format": self.one("UNIX", "DOS"),
            "encoding": "UTF-8",
            "compression": "None",
            "create_parent_folder": True,
            "file": {"name": path, "extention": "txt", "pad": self.maybe(0.1), "fast_dump": self.maybe(dump)},
            "fields": {"field": listed * self.maybe()},
        }
        self.add("TextFileOutput", after, **usual | settings)
        return f"{path}.txt"
