"""Writes docs/reference/ from the settings that steps and entries declare. Run it after changing one."""

import sys
from collections.abc import Iterator
from enum import Enum
from pathlib import Path

from pykitchen.engine import common_tags, registry
from pykitchen.engine.component import settings_class
from pykitchen.model.tags import PATH_LISTS, Tags, declared

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "reference"
INTRODUCTION = """# Steps and job entries

These pages are generated from the code by `tools/reference.py`. Each lists the XML tags that are honoured, those
that are refused when they are on, and those that cannot change a result; [common.md](common.md) has the tags of
the files themselves and of every step and entry. `check` names any other tag that has a value. A type that is not
here is refused by name before the job starts.
"""


def pages() -> dict[str, str]:
    found, index = {}, [INTRODUCTION]
    for group, title in ((registry.STEPS, "Steps"), (registry.ENTRIES, "Job entries")):
        packages: dict[str, dict[type, list[str]]] = {}
        for type_id, path in registry.built_in(group).items():
            packages.setdefault(path.split(".")[2], {}).setdefault(registry.find(group, type_id), []).append(type_id)
        index += [f"## {title}\n", "| Page | Types |", "|---|---|"]
        for package, classes in packages.items():
            name = f"{group.split('.')[1]}-{package.replace('_', '-')}.md"
            sections = (line for cls, ids in classes.items() for line in section(cls, ids))
            found[name] = "\n".join([f"# {sys.modules[f'{group}.{package}'].__doc__.rstrip('.')}\n", *sections])
            index.append(f"| [{package}]({name}) | {', '.join(each for ids in classes.values() for each in ids)} |")
        index.append("")
    return found | {"README.md": "\n".join(index), "common.md": "\n".join(common())}


def common() -> Iterator[str]:
    yield "# Common tags\n\nA listed path covers all that lies below it, and `*` stands for any text.\n"
    for cls in (common_tags.TransformationFile, common_tags.JobFile, common_tags.AnyStep, common_tags.AnyEntry):
        yield f"## {cls.__doc__.rstrip('.')}\n"
        yield from described(cls)


def section(cls: type, ids: list[str]) -> Iterator[str]:
    yield f"## {', '.join(ids)}\n\n{sys.modules[cls.__module__].__doc__.splitlines()[0]}\n"
    yield from described(settings_class(cls))


def described(outermost: type[Tags]) -> Iterator[str]:
    classes = list(nested(outermost, "", ()))
    rows = [row for prefix, settings in classes for row in tag_rows(prefix, settings)]
    if rows:
        yield "\n".join(["| Tag | Meaning |", "|---|---|", *rows, ""])
    for attribute, title in PATH_LISTS.items():
        if paths := [f"`{prefix}{path}`" for prefix, settings in classes for path in getattr(settings, attribute)]:
            yield f"{title}: {', '.join(dict.fromkeys(paths))}.\n"


def nested(settings: type[Tags], prefix: str, outer: tuple[type, ...]) -> Iterator[tuple[str, type[Tags]]]:
    yield prefix, settings
    for each in declared(settings):
        if issubclass(each.kind, Tags) and each.kind not in (*outer, settings):
            path = each.tag.path.split("|")[0]
            yield from nested(each.kind, prefix if path == "." else f"{prefix}{path}/", (*outer, settings))


def tag_rows(prefix: str, settings: type[Tags]) -> Iterator[str]:
    for each in declared(settings):
        if not issubclass(each.kind, Tags):
            notes = [each.tag.doc, "Takes variables." * each.tag.variables]
            if issubclass(each.kind, Enum) and not each.kind.__module__.endswith("values.fields"):
                notes.append(f"One of: {', '.join(f'`{member.value}`' for member in each.kind)}.")
            paths = ", ".join(f"`{prefix}{path}`" for path in each.tag.path.split("|"))
            meaning = " ".join(filter(None, notes)).replace("|", "\\|").replace("<", "&lt;")
            yield f"| {paths} | {meaning} |"


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for old in FOLDER.glob("*.md"):
        old.unlink()
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
