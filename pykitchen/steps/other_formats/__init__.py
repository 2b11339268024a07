"""Steps for Access, YAML, dBase and Kettle's own binary files."""

TYPES = {
    "AccessInput": "access_input.AccessInput",
    "CubeInput": "cube_input.CubeInput",
    "CubeOutput": "cube_output.CubeOutput",
    "XBaseInput": "xbase_input.XBaseInput",
    "YamlInput": "yaml_input.YamlInput",
}
