import math
import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pykitchen.core.environment import Environment
from pykitchen.core.errors import KettleError
from pykitchen.jvm import columns, machine
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

LONGS = st.integers(-(2**63), 2**63 - 1)
KINDS = {
    Type.INTEGER: ("Long", LONGS),
    Type.NUMBER: ("Double", st.floats()),
    Type.BOOLEAN: ("Boolean", st.booleans()),
    Type.STRING: ("Text", st.text() | st.text('\\N\t\n\r\0"# ')),
    Type.BINARY: ("Bytes", st.binary()),
    Type.BIGNUMBER: ("Decimal", st.sampled_from(["0", "-1.50", "123456789012345678901234567890123456789012.5"])),
    Type.TIMESTAMP: ("Timestamp", st.integers(-6 * 10**19, 25 * 10**19)),
}


@contextmanager
def run_with(**options):
    with Environment.of_process(options={name.replace("_", "."): value for name, value in options.items()}).entered():
        java = machine.java("A test")
        with java.calling():
            yield java


def comparable(batch):
    return [
        [repr(value) if value != value or value == math.inf else value for value in row] for row in batch.frame.rows()
    ]


@pytest.mark.parametrize("few_cells", [0, columns.FEW_CELLS])
@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(*(st.none() | values for _, values in KINDS.values())), max_size=5))
def test_rows_come_back_from_java_as_they_went(few_cells, rows):
    fields = [Field(kind.name, kind) for kind in KINDS]
    batch = Batch.of(Column.of(field, [row[place] for row in rows]) for place, field in enumerate(fields))
    with run_with() as java, mock.patch.object(columns, "FEW_CELLS", few_cells):
        reader = java.type("pykitchen.RowReader")(columns.packed(batch))
        writer = java.type("pykitchen.RowWriter")()
        while reader.nextRow():
            writer.beginRow()
            for name, _ in KINDS.values():
                if reader.skipNull():
                    writer.addNull()
                else:
                    getattr(writer, f"add{name}")(getattr(reader, f"read{name}")())
            writer.endRow()
        assert comparable(columns.unpacked(bytes(writer.take()), fields)) == comparable(batch)


def seen_by(java):
    return (
        str(java.type("java.text.SimpleDateFormat")("HH:mm").format(java.type("java.util.Date")(0))),
        str(java.type("java.sql.Timestamp").valueOf("1970-07-01 12:00:00").toInstant()),
        str(java.type("java.time.ZoneId").systemDefault()),
        java.type("java.lang.System").getProperty("secret"),
    )


TOKYO = ("09:00", "1970-07-01T03:00:00Z", "Asia/Tokyo", "one")
NEW_YORK = ("19:00", "1970-07-01T16:00:00Z", "America/New_York", None)


def test_runs_that_overlap_have_their_own_zones_and_properties():
    seen = []

    def other():
        with run_with(user_timezone="America/New_York") as java:
            seen.append(seen_by(java))

    with run_with(user_timezone="Asia/Tokyo", secret="one") as java:
        thread = threading.Thread(target=other)
        thread.start()
        thread.join()
        assert [seen_by(java), *seen] == [TOKYO, NEW_YORK]


def test_a_later_run_has_its_own_locale_but_one_that_overlaps_is_refused():
    for language, country, written in ("de", "DE", "1,5"), ("en", "US", "1.5"):
        with run_with(user_language=language, user_country=country) as java:
            assert java.type("java.text.DecimalFormat")("0.0").format(1.5) == written
            with pytest.raises(KettleError, match="one after the other"), run_with(user_language="fr"):
                pass


PROGRAM = """
import signal, sys, time
from pykitchen.jvm import machine
signal.signal(signal.SIGTERM, lambda *_: sys.exit(41))
java = machine.java("A test")
java.type("java.util.Timer")(False)  # a thread that is no daemon, and never ends
try:
    print("started", flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    sys.exit(42)
"""


@pytest.mark.skipif(os.name == "nt", reason="sends signals")
@pytest.mark.parametrize(("number", "code"), [(signal.SIGTERM, 41), (signal.SIGINT, 42)])
def test_signals_and_the_exit_stay_pythons(number, code):
    def hear_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen([sys.executable, "-c", PROGRAM], stdout=subprocess.PIPE, preexec_fn=hear_interrupts) as child:
        assert child.stdout.readline() == b"started\n"
        child.send_signal(number)
        assert child.wait(30) == code


COLLECTS_AT_EXIT = """
import time
from pykitchen.jvm import machine
java = machine.java("A test")

class Late:
    def __del__(self, collect=java.type("java.lang.System").gc, sleep=time.sleep):
        self.buffer = None
        collect()
        sleep(0.5)

late = Late()
late.buffer = java.jpype.nio.convertToDirectBuffer(bytearray(1))
"""


def test_javas_garbage_collector_does_not_crash_pythons_exit():
    ended = subprocess.run([sys.executable, "-c", COLLECTS_AT_EXIT], capture_output=True, check=False)
    assert (ended.returncode, ended.stderr) == (0, b"")
