"""Writes pykitchen/values/charsets.json: where Java's charsets differ from Python's. Needs a JDK of version 17."""

import codecs
import json
import subprocess
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
DOUBLE_BYTE = {
    "GBK": "gbk",
    "x-mswin-936": "gbk",
    "Big5": "big5",
    "Big5-HKSCS": "big5hkscs",
    "x-windows-950": "cp950",
    "Shift_JIS": "shift_jis",
    "windows-31j": "cp932",
    "EUC-JP": "euc_jp",
    "EUC-KR": "euc_kr",
    "x-windows-949": "cp949",
}
"""With the codec of Python's that each builds on."""
RENAMED = {"x-UTF-16LE-BOM": "utf-16-le", "x-SJIS_0213": "shift_jis_2004"}
OF_WINDOWS = {"cp874"}
"""To Java this is IBM's charset, but it is also how Python names the default charset of a Thai Windows."""


@dataclass
class Charset:
    names: list[str]
    read: dict[bytes, str] = field(default_factory=dict)
    written: dict[bytes, list[str]] = field(default_factory=dict)


def java_charsets() -> list[Charset]:
    command = ["java", str(HERE / "CharsetTables.java"), *DOUBLE_BYTE]
    charsets = []
    for line in subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines():
        kind, *words = line.split()
        if kind == "charset":
            charsets.append(Charset(words))
        elif kind == "read":
            charsets[-1].read[bytes.fromhex(words[0])] = chr(int(words[1]))
        else:
            charsets[-1].written.setdefault(bytes.fromhex(words[0]), []).append(chr(int(words[1])))
    return charsets


def python_name(name: str) -> str | None:
    bare = name.lower().removeprefix("x-")
    for candidate in (bare, bare.replace("windows-", "cp"), bare.replace("ibm", "cp")):
        with suppress(LookupError):
            return codecs.lookup(candidate).name
    return None


def runs(pairs: list[tuple[bytes, str]]) -> str:
    """Neighbours as `first bytes:first character:count`."""
    found: list[list[int]] = []
    for content, character in sorted(pairs):
        number = int.from_bytes(content)
        if found and number - found[-1][0] == ord(character) - found[-1][1] == found[-1][2]:
            found[-1][2] += 1
        else:
            found.append([number, ord(character), 1])
    return " ".join(f"{number:x}:{code:x}:{count:x}" for number, code, count in found)


def differences(charset: Charset, base: str) -> dict[str, str]:
    """Bytes that Python reads as a character which other bytes give too cannot be told apart, and stay Python's."""
    as_python = {content: content.decode(base, "replace") for content in charset.read}
    uses = Counter(as_python.values())
    read = [
        (content, character)
        for content, character in charset.read.items()
        if as_python[content] != character and (uses[as_python[content]] == 1 or "\ufffd" in as_python[content])
    ]
    written = [
        (content, character)
        for content, characters in charset.written.items()
        for character in characters
        if character.encode(base, "ignore") != content and not ("hkscs" in base and "\ue000" <= character <= "\uf8ff")
    ]
    return {"base": base, "read": runs(read), "written": runs(written)}


def whole_table(charset: Charset) -> dict[str, str]:
    """Of a single-byte charset. Only what is not written as the first byte that reads so is listed."""
    first = {character: content for content, character in reversed(charset.read.items())}
    written = [
        (content, character)
        for content, characters in charset.written.items()
        for character in characters
        if first.get(character) != content
    ]
    return {"read": runs(list(charset.read.items())), "written": runs(written)}


def main() -> None:
    tables: dict[str, Any] = {}
    names: dict[str, str] = {}
    for charset in java_charsets():
        name = charset.names[0]
        codec = DOUBLE_BYTE.get(name) or RENAMED.get(name) or python_name(name)
        found = differences(charset, codec) if codec else {}
        if found.get("read") or found.get("written") or (charset.read and not codec):
            codec = "java-" + name.lower().replace("_", "-")
            tables[codec] = found if name in DOUBLE_BYTE else whole_table(charset)
        if codec:
            spellings = sorted({each.lower() for each in charset.names} - OF_WINDOWS)
            names[codec] = " ".join([*names.get(codec, "").split(), *spellings])
    content = json.dumps({"names": names, "tables": tables}, indent=1)
    (HERE.parent / "pykitchen/values/charsets.json").write_text(content + "\n")


if __name__ == "__main__":
    main()
