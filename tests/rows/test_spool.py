import subprocess
import sys

SPILL_WHILE_READING = """
import pickle, threading, time
import polars as pl
from pykitchen.rows.spool import Spool
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

batch, spool = Batch.of([Column(Field("k", Type.INTEGER), pl.Series(range(1000)))]), Spool(0)

def write():
    for _ in range(100):
        spool.append(batch)
        spool.append(pickle.loads(pickle.dumps(batch)))

writer = threading.Thread(target=write)
writer.start()
while writer.is_alive() and batch.bytes:
    time.sleep(0)
print(sum(map(len, spool.drain())))
"""


def test_one_step_may_spill_a_batch_that_another_reads():
    """In its own process, since this deadlock holds the GIL."""
    ended = subprocess.run([sys.executable, "-c", SPILL_WHILE_READING], capture_output=True, timeout=60, check=True)
    assert int(ended.stdout) == 200_000
