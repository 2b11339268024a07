"""Steps that read and set variables and facts about the run."""

TYPES = {
    "GetRepositoryNames": "repository_names.GetRepositoryNames",
    "GetSessionVariableStep": "get_session_variables.GetSessionVariables",
    "GetVariable": "get_variables.GetVariables",
    "SetSessionVariableStep": "set_session_variables.SetSessionVariables",
    "SetVariable": "set_variables.SetVariables",
    "SystemInfo": "system_info.GetSystemInfo",
}
