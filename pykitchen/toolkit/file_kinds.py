"""What Get files from result and Set files in result call the kinds of result file."""

from pykitchen.api import FileKind

KIND_NAMES = {
    FileKind.GENERAL: "General",
    FileKind.LOG: "Log",
    FileKind.ERRORLINE: "Error line",
    FileKind.ERROR: "Error",
    FileKind.WARNING: "Warning",
}


def kind_named(text: str) -> FileKind:
    """By its name or its code."""
    for kind, name in KIND_NAMES.items():
        if text.lower() in (name.lower(), kind.value.lower()):
            return kind
    return FileKind.GENERAL
