"""Steps that run the user's scripts, formulas and Java."""

TYPES = {
    "ScriptValueMod": "javascript.JavaScript",
}
