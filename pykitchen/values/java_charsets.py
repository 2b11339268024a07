"""Java's charsets as codecs, where Python lacks them or has other tables. `tools/charset_tables.py` lists those."""

import codecs
import functools
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

_FIRST_SURROGATE = 0xD800


def codec_name(name: str) -> str | None:
    """The codec for a name or alias of Java's, in lower case."""
    return next((codec for codec, names in _listed()["names"].items() if name in names.split()), None)


def built_on(base: str) -> str:
    """The codec that adds Java's table to one of Python's, or else that one."""
    return next((codec for codec, table in _listed()["tables"].items() if table.get("base") == base), base)


@functools.cache
def _listed() -> Any:
    return json.loads(Path(__file__).with_name("charsets.json").read_bytes())


def _pairs(runs: str) -> Iterator[tuple[bytes, str]]:
    for run in runs.split():
        number, code, count = (int(part, 16) for part in run.split(":"))
        size = max((number.bit_length() + 7) // 8, 1)
        for step in range(count):
            yield (number + step).to_bytes(size), chr(code + step)


def _replacing(replacements: dict[str, str]) -> Callable[[str], str]:
    """For a few rare characters, much faster than `translate`."""
    if not replacements:
        return str
    pattern = re.compile(f"[{re.escape(''.join(replacements))}]")
    return functools.partial(pattern.sub, lambda found: replacements[found[0]])


class _SingleByte:
    def __init__(self, read: dict[bytes, str], written: dict[str, bytes]) -> None:
        self._characters = "".join(read.get(bytes([byte]), "\ufffe") for byte in range(256))
        self._bytes = {ord(character): content[0] for content, character in reversed(read.items())}
        self._bytes |= {ord(character): content[0] for character, content in written.items()}

    def encode(self, content: str, errors: str) -> bytes:
        return codecs.charmap_encode(content, errors, self._bytes)[0]

    def decode(self, content: bytes, errors: str, final: bool) -> tuple[str, int]:
        return codecs.charmap_decode(content, errors, self._characters)


class _DoubleByte:
    """A codec of Python's does the work. What it lacks comes back as an error, and is then looked up."""

    def __init__(self, name: str, base: str, read: dict[bytes, str], written: dict[str, bytes]) -> None:
        self._name = name
        self._base = base
        self._read = read
        as_python = {content.decode(base, "replace"): character for content, character in read.items()}
        self._corrected = _replacing({wrong: right for wrong, right in as_python.items() if "\ufffd" not in wrong})
        elsewhere = [character for character in written if character.encode(base, "ignore")]
        stand_ins = {character: chr(code) for code, character in enumerate(elsewhere, _FIRST_SURROGATE)}
        self._disguised = _replacing(stand_ins)
        """Puts surrogates, which no codec writes, for the characters that Java writes as other bytes."""
        self._written = {stand_ins.get(character, character): content for character, content in written.items()}
        self._handlers: dict[str, str] = {}

    def encode(self, content: str, errors: str) -> bytes:
        return self._disguised(content).encode(self._base, self._handler(errors))

    def decode(self, content: bytes, errors: str, final: bool) -> tuple[str, int]:
        if final:
            return self._corrected(content.decode(self._base, self._handler(errors))), len(content)
        decoder = codecs.getincrementaldecoder(self._base)(self._handler(errors))
        decoded = decoder.decode(content)
        return self._corrected(decoded), len(content) - len(decoder.getstate()[0])

    def _handler(self, errors: str) -> str:
        if errors not in self._handlers:
            name = f"{self._name} {errors}"
            codecs.register_error(name, functools.partial(self._look_up, errors))
            self._handlers[errors] = name
        return self._handlers[errors]

    def _look_up(self, errors: str, error: Any) -> tuple[str | bytes, int]:
        if isinstance(error, UnicodeEncodeError) and error.object[error.start] in self._written:
            return self._written[error.object[error.start]], error.start + 1
        if isinstance(error, UnicodeDecodeError):
            for end in (error.start + 1, error.start + 2):
                if character := self._read.get(error.object[error.start : end]):
                    return character, end
        return codecs.lookup_error(errors)(error)


def _codec(spelling: str) -> codecs.CodecInfo | None:
    name = spelling.replace("_", "-")
    listed = _listed()["tables"].get(name)
    if listed is None:
        return None
    read = dict(_pairs(listed["read"]))
    written = {character: content for content, character in _pairs(listed["written"])}
    table = _DoubleByte(name, listed["base"], read, written) if "base" in listed else _SingleByte(read, written)

    class Encoder(codecs.IncrementalEncoder):
        def encode(self, content: str, final: bool = False) -> bytes:
            return table.encode(content, self.errors)

    class Decoder(codecs.BufferedIncrementalDecoder):
        def _buffer_decode(self, content: Any, errors: str, final: bool) -> tuple[str, int]:
            return table.decode(content, errors, final)

    def encode(content: str, errors: str = "strict") -> tuple[bytes, int]:
        return table.encode(content, errors), len(content)

    def decode(content: Any, errors: str = "strict") -> tuple[str, int]:
        return table.decode(bytes(content), errors, True)

    return codecs.CodecInfo(encode, decode, incrementalencoder=Encoder, incrementaldecoder=Decoder, name=name)


codecs.register(_codec)
