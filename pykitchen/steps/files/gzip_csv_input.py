"""GZIP CSV input. Its fields take the columns by position.

>>> import gzip
>>> with gzip.open("in.csv.gz", "wt") as packed:
...     print("1,Ann", file=packed)
>>> show(step("ParallelGzipCsvInput", filename="in.csv.gz", separator=",", fields=fields("id:Integer, name")))
id | name
1 | Ann
"""

from pykitchen.formats.text.compression import Compression
from pykitchen.toolkit.text.csv_reading import CsvReading, CsvSettings


class GzipCsvInput(CsvReading[CsvSettings]):
    injection_replaces_lists = True
    ignored_injection_keys = ("BUFFER_SIZE",)
    error_code = None
    compression = Compression.GZIP
    by_name = False
