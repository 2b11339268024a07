"""What a script seems to touch, by its words."""

import re

_OUTSIDE = (
    r"\b(fireToDB|appendToFile|(create|delete|copy|move)(File|Folder)|touch|exec(Process)?|sendMail"
    r"|Packages|java[.x](?!lang\.(String|Math|Long|Integer|Double)|text|util|math)|eval|LoadFileFromTab|LoadScriptFile"
    r"|Runtime|ProcessBuilder|JavaImporter|org\.apache\.commons\.io|org\.pentaho\.di\.core\.database)"
)


def may_write(*scripts: str) -> bool:
    return any(re.search(_OUTSIDE, script) for script in scripts)


def javascript_may_write(*scripts: str) -> bool:
    """Real Java may do anything."""
    from pykitchen.scripting.javascript import availability

    return may_write(*scripts) or availability.needs_jvm(*scripts)


def variables_set(*scripts: str) -> list[str]:
    return re.findall(r"""setVariable\s*\(\s*["']([^"']+)""", "\n".join(scripts))
