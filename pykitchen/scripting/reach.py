"""What a script seems to touch, by its words."""

import re

_OUTSIDE = (
    r"\b(fireToDB|appendToFile|(create|delete|copy|move)(File|Folder)|touch|exec(Process)?|sendMail"
    r"|Packages|java[.x](?!lang\.(String|Math|Long|Integer|Double)|text|util|math)|eval|LoadFileFromTab|LoadScriptFile"
    r"|Runtime|ProcessBuilder)"
)


def may_write(*scripts: str) -> bool:
    return any(re.search(_OUTSIDE, script) for script in scripts)


def variables_set(*scripts: str) -> list[str]:
    return re.findall(r"""setVariable\s*\(\s*["']([^"']+)""", "\n".join(scripts))
