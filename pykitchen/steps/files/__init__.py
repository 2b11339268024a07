"""Steps that read and write text files."""

TYPES = {
    "CsvInput": "csv_input.CsvInput",
    "ParallelGzipCsvInput": "csv_input.GzipCsvInput",
    "TextFileOutput": "text_file_output.TextFileOutput",
    "TextFileOutputLegacy": "text_file_output.TextFileOutput",
}
