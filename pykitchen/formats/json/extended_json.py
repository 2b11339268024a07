"""Documents as the text that MongoDB's Java driver reads and writes."""

import base64
import json
from decimal import Decimal
from typing import Any

from pykitchen.core.errors import KettleError
from pykitchen.formats.json import reading
from pykitchen.formats.json.writing import written
from pykitchen.values.calendar import NANOS_PER_MILLI
from pykitchen.values.date_mask import date_mask


def parse(text: str, origin: str) -> Any:
    """Names may lack their quotes; `$oid`, `$date` and the like give their types."""
    from bson import errors, json_util

    def finish(members: dict[str, Any]) -> Any:
        try:
            return json_util.object_hook({name: _with_doubles(value) for name, value in members.items()})
        except (errors.BSONError, ValueError, TypeError, LookupError) as error:
            raise KettleError(f"{origin} has a bad {', '.join(members)}: {error}") from None

    return _with_doubles(reading.parse(text, origin, finish))


def serialized(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, dict):
        return "{ " + " , ".join([f"{serialized(name)} : {serialized(item)}" for name, item in value.items()]) + "}"
    if isinstance(value, list):
        return "[ " + " , ".join(map(serialized, value)) + "]"
    if value is None or isinstance(value, bool | float):
        return written(value)
    return str(int(value)) if isinstance(value, int) else serialized(_special(value))


def _special(value: Any) -> Any:
    from bson import DatetimeMS, json_util

    if isinstance(value, DatetimeMS):
        return {"$date": date_mask("yyyy-MM-dd'T'HH:mm:ss.SSS'Z'", "en_US", "UTC").format(int(value) * NANOS_PER_MILLI)}
    if isinstance(value, bytes):
        return {"$binary": base64.b64encode(value).decode(), "$type": getattr(value, "subtype", 0)}
    return json_util.default(value, json_util.LEGACY_JSON_OPTIONS)


def _with_doubles(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_with_doubles, value))
    return float(value) if isinstance(value, Decimal) else value
