"""Steps that read and write JSON."""

TYPES = {
    "JsonInput": "json_input.JsonInput",
    "JsonOutput": "json_output.JsonOutput",
}
