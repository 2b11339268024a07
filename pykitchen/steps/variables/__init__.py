"""Steps that read and set variables and facts about the run."""

TYPES = {
    "GetVariable": "get_variables.GetVariables",
    "SetVariable": "set_variables.SetVariables",
    "SystemInfo": "system_info.GetSystemInfo",
}
