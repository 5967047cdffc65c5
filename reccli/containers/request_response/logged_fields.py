"""Tells which of the fields that a logger keeps beside an exchange are noise. All others count as differences."""

import re

from reccli.model import Json

# These match a field's name in snake_case.
_TIME = (
    r"(?:^|_)(?:at|ts|time|timestamp|date|datetime|created|duration|latency|elapsed|ttft|timings|chunks)"
    r"(?:_[mun]?s|_seconds)?$|^[mun]s$"
)
_ID_OF_A_CALL = r"(?:^|(?:^|_)(?:req|request|response|call|log|trace|span|correlation|run|event)_)(?:uu)?id$"
_MADE_BY_A_MACHINE = re.compile(r"(?=[a-zA-Z]*\d)[a-zA-Z\d]{12}")


def without_noise(logged: Json) -> Json:
    """Return what a logger has noted beside an exchange, less the fields that are new in every call."""
    if not isinstance(logged, dict):
        return logged
    kept = {key: without_noise(value) for key, value in logged.items() if not _is_volatile(key, value)}
    return {key: value for key, value in kept.items() if value != {}}


def _is_volatile(key: str, value: Json) -> bool:
    name = re.sub(r"\W|(?<=[a-z])(?=[A-Z])", "_", key).lower()
    is_random_id = name.endswith("_id") and isinstance(value, str) and _MADE_BY_A_MACHINE.search(value)
    return bool(re.search(_TIME, name) or re.search(_ID_OF_A_CALL, name) or is_random_id)
