"""Turns the tools of a request into what the model reads of them, which is the same through every API."""

from collections.abc import Iterator

from reccli.model import Json, Prompt

_WRAPPERS = ("function", "toolSpec")
_GROUPS = ("functionDeclarations", "function_declarations")
_SCHEMAS = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema")
_FOR_THE_SERVER = ("type", "strict", "cache_control", "eager_input_streaming")
# SDKs add or drop these to suit an API.
_SCHEMA_NOISE = ("$schema", "title", "propertyOrdering", "property_ordering")
_NO_ARGUMENTS = {"type": "object"}


def describe_tools(prompt: Prompt) -> list[Json]:
    return [described for tool in prompt.tools for described in _describe(tool.definition)]


def _describe(definition: Json) -> Iterator[Json]:
    if not isinstance(definition, dict):
        yield definition
        return
    rest = {key: value for key, value in definition.items() if value is not None}
    for key in _GROUPS:
        if isinstance(rest.get(key), list):
            yield from map(_describe_function, rest.pop(key))
    rest.pop("cachePoint", None)
    wrapped = [rest[key] for key in _WRAPPERS if key in rest]
    if wrapped:
        yield _describe_function(wrapped[0])
    elif "name" in rest and rest.get("type", "function") in ("function", "custom"):
        yield _describe_function(rest)
    elif rest:  # the provider defines it
        yield rest


def _describe_function(function: Json) -> Json:
    if not isinstance(function, dict):
        return function
    described = {"parameters": _NO_ARGUMENTS}
    for key, value in function.items():
        if key in _SCHEMAS and isinstance(value, dict):
            described["parameters"] = _plain_schema(value.get("json", value)) or _NO_ARGUMENTS
        elif value and key not in _FOR_THE_SERVER:
            described[key] = value
    return described


def _plain_schema(schema: Json) -> Json:
    if isinstance(schema, list):
        return list(map(_plain_schema, schema))
    if not isinstance(schema, dict):
        return schema
    plain: dict[str, Json] = {}
    for key, value in schema.items():
        if key in _SCHEMA_NOISE or value in (None, [], {}) or (key == "additionalProperties" and value is False):
            continue
        if key == "properties" and isinstance(value, dict):  # its keys are the user's names, and no keywords
            plain[key] = {name: _plain_schema(inner) for name, inner in value.items()}
        elif key == "type" and isinstance(value, str):
            plain[key] = value.lower()
        else:
            plain[key] = value if key in ("enum", "const", "default") else _plain_schema(value)
    return plain
