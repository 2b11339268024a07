"""Kettle's `Encrypted ` passwords, which are only obfuscated."""

from pykitchen.core import system
from pykitchen.core.errors import Unsupported

_PREFIX = "Encrypted "
_SEED = "933910847463829827159347601486730416058"


def decrypt(text: str) -> str:
    """Text without the prefix is the password itself."""
    encoder = system.setting("KETTLE_PASSWORD_ENCODER_PLUGIN", "Kettle")
    if encoder.lower() != "kettle" and text.lower().startswith(encoder.lower()):  # sending it could lock the account
        raise Unsupported(f"Passwords of the encoder [{encoder}] cannot be read. Give the password through a variable.")
    if not (text + " ").startswith(_PREFIX):
        return text
    try:
        number = int(text.removeprefix(_PREFIX), 16) ^ _seed()
    except ValueError:
        return ""
    magnitude = ~number if number < 0 else number
    size = magnitude.bit_length() // 8 + 1  # with room for the sign, as Java's BigInteger has it
    return number.to_bytes(size, signed=True).lstrip(b"\0").decode(errors="replace")


def encrypt(password: str) -> str:
    if not password:
        return _PREFIX
    number = int.from_bytes(password.encode(), signed=True) ^ _seed()
    return f"{_PREFIX}{number:x}"


def _seed() -> int:
    return int(system.setting("KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED", _SEED))
