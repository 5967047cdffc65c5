"""Holds a value against a JSON Schema. Nothing is fetched, so a reference to another document cannot be followed."""

import json
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from reccli import patterns
from reccli.errors import ReccliError
from reccli.model import Json
from reccli.wire.patches import walk

_LONGEST_MESSAGE = 120
_MALFORMED = (RecursionError, TypeError, AttributeError, ValueError, ZeroDivisionError)


class UnusableSchema(Exception):
    """Raised for a schema that is malformed, or that refers to another document."""


def find_violations(schema: Json, value: Json) -> list[str]:
    from jsonschema import Draft202012Validator, exceptions, validators
    from referencing.exceptions import Unresolvable

    try:
        draft = validators.validator_for(schema, default=Draft202012Validator)
        errors = list(_make_validator(draft, json.dumps(schema)).iter_errors(value))
    except (Unresolvable, exceptions.UnknownType, ReccliError, re.error, *_MALFORMED):
        raise UnusableSchema from None
    return [_describe(exceptions.best_match([error])) for error in errors]


@lru_cache(maxsize=64)  # many prompts offer the same tools
def _make_validator(draft: Any, spelled_schema: str) -> Any:
    from referencing import Registry

    return _with_own_checks(draft)(json.loads(spelled_schema), registry=Registry())


@cache
def _with_own_checks(draft: Any) -> Any:
    """Return a draft's validator with our checks. Making that class costs far more than checking a value."""
    from jsonschema import validators

    return validators.extend(draft, _OWN_CHECKS)  # type: ignore[no-untyped-call]


def _check_pattern(_: Any, pattern: str, value: Json, __: Json) -> Iterator[Exception]:
    """Check a `pattern` as the library does, but against a clock."""
    from jsonschema import ValidationError

    if isinstance(value, str) and not patterns.spans(patterns.compile_pattern(pattern), value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _check_multiple(_: Any, step: float, value: Json, __: Json) -> Iterator[Exception]:
    """Check `multipleOf` in decimals, as JSON writes them. As floats, 0.3 is no multiple of 0.1."""
    from jsonschema import ValidationError

    if type(value) in (int, float) and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value!r} is not a multiple of {step!r}")


_OWN_CHECKS = {"pattern": _check_pattern, "multipleOf": _check_multiple}


def _describe(error: Any) -> str:
    message = str(error.message)
    if len(message) > _LONGEST_MESSAGE:  # it starts with the whole value, and ends with what is wrong
        message = "…" + message[-_LONGEST_MESSAGE:]
    if error.absolute_path:
        return f"{'.'.join(map(str, error.absolute_path))}: {message}"
    return message


def list_properties(schema: Json) -> set[str]:
    """Return the names of the properties that a schema declares, at any depth."""
    names: set[str] = set()
    for location, value in walk(schema):
        if location[-1:] == ("properties",) and isinstance(value, dict):
            names.update(value)
    return names
