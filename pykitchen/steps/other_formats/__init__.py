"""Steps for YAML, dBase and Kettle's own binary files."""

TYPES = {
    "CubeInput": "cube_input.CubeInput",
    "CubeOutput": "cube_output.CubeOutput",
    "XBaseInput": "xbase_input.XBaseInput",
    "YamlInput": "yaml_input.YamlInput",
}
