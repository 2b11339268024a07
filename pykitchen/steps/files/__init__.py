"""Steps that read and write text files."""

TYPES = {
    "TextFileOutput": "text_file_output.TextFileOutput",
    "TextFileOutputLegacy": "text_file_output.TextFileOutput",
}
