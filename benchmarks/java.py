"""What Java costs: a class over many rows, and a script that calls the JDK three times a row.

python -m benchmarks.java [PAN...]

Each PAN is the pan.sh of Kettle or of another pykitchen, which is timed too.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.kettle import step, transformation
from tests.support.scripts import javascript

CLASS = """public boolean processRow(StepMetaInterface smi, StepDataInterface sdi) throws KettleException {
  Object[] row = getRow();
  if (row == null) return false;
  row = createOutputRow(row, data.outputRowMeta.size());
  get(Fields.Out, "result").setValue(row, get(Fields.In, "day").getString(row).replace('-', '/'));
  putRow(data.outputRowMeta, row);
  return true;
}"""
SCRIPT = "var result = java.time.LocalDate.parse(String(day)).plusDays(1).toString()"
PLACED = {"copies": 1, "GUI": {"draw": "Y"}}
"""Kettle runs no step without these."""


def saved(path, rows, work):
    day = {"field": {"name": "day", "type": "String", "nullif": "2021-03-05"}}
    return transformation(step("RowGenerator", limit=rows, fields=day) | PLACED, work | PLACED, path=path)


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(pan, file):
    wall = time.monotonic()
    cpu = cpu_of_children()
    code = subprocess.run([pan, f"-file={file}"], capture_output=True, check=False).returncode
    return "fails" if code else f"{time.monotonic() - wall:.1f} s, {cpu_of_children() - cpu:.1f} CPU s"


def main():
    main_class = {"class_type": "TRANSFORM_CLASS", "class_name": "Processor", "class_source": CLASS}
    result = {"field": {"field_name": "result", "field_type": "String"}}
    java = step(
        "UserDefinedJavaClass", definitions={"definition": main_class}, fields=result, clear_result_fields=False
    )
    flows = [("class", 1, java), ("class", 3_000_000, java), ("script", 30_000, javascript(SCRIPT, "result"))]
    with tempfile.TemporaryDirectory() as folder:
        for pan in (Path(__file__).parents[1] / "bin/pan.sh", *sys.argv[1:]):
            timed(pan, saved(Path(folder, "compiles.ktr"), 1, java))
            for name, rows, work in flows:
                print(f"{pan}: {name}, {rows:,} rows: {timed(pan, saved(Path(folder, 'main.ktr'), rows, work))}")


if __name__ == "__main__":
    main()
