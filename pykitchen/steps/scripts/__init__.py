"""Steps that run the user's scripts, formulas and Java."""

TYPES = {
    "Formula": "formula.Formula",
    "Janino": "java_expression.JavaExpression",
    "JavaFilter": "java_filter.JavaFilter",
    "ScriptValue": "javascript.JavaScript",
    "ScriptValueMod": "javascript.JavaScript",
    "UserDefinedJavaClass": "java_class.JavaClass",
}
