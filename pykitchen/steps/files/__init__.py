"""Steps that read and write text files."""

TYPES = {
    "CsvInput": "csv_input.CsvInput",
    "FixedInput": "fixed_input.FixedInput",
    "LoadFileInput": "load_file_input.LoadFileInput",
    "OldTextFileInput": "text_file_input.OldTextFileInput",
    "ParallelGzipCsvInput": "gzip_csv_input.GzipCsvInput",
    "PropertyInput": "property_input.PropertyInput",
    "PropertyOutput": "property_output.PropertyOutput",
    "TextFileInput": "text_file_input.TextFileInput",
    "TextFileOutput": "text_file_output.TextFileOutput",
    "TextFileOutputLegacy": "text_file_output.LegacyTextFileOutput",
}
