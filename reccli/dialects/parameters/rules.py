"""The rules that several APIs share. A rule turns a parameter's value into demands, and raises on an unknown form."""

import re
from collections.abc import Iterator

from reccli.dialects.parameters import Demands, Rule
from reccli.model import Json
from reccli.model.demands import DemandKind as Kind
from reccli.model.demands import OfferedTool, WantedField
from reccli.wire import json_text
from reccli.wire.patches import children, lookup


def each(names: str, rule: Rule) -> dict[str, Rule]:
    """Give one rule to several parameters, whose names are separated by spaces."""
    return dict.fromkeys(names.split(), rule)


def harmless(_: Json) -> Demands:
    """Demand nothing. This is for a parameter under which any reply stays possible, and for the messages themselves."""
    return ()


def prompt(value: Json) -> Demands:
    if value:
        yield Kind.PROMPT, value


def earlier_turns(_: Json) -> Demands:
    """Read the id of a conversation that the server keeps. Only its presence counts, since ids differ between runs."""
    yield Kind.PROMPT, True


def fixed(value: Json) -> Demands:
    if value:
        yield Kind.FIXED, value


def fixed_if_off(value: Json) -> Demands:
    if not value:
        yield Kind.FIXED, False


def number(kind: Kind) -> Rule:
    """Return the rule for a count or a limit. A negative number means that there is none."""
    return lambda value: [(kind, int(value))] if int(value) >= 0 else []


def switch(kind: Kind) -> Rule:
    return lambda value: [(kind, bool(value))]


def when_on(kind: Kind, demanded: Json = True) -> Rule:
    return lambda value: [(kind, demanded)] if value else []


def when_off(kind: Kind, demanded: Json) -> Rule:
    return lambda value: [] if value else [(kind, demanded)]


def wants_field(key: str) -> Rule:
    return when_on(Kind.FIELD, WantedField(key))


max_tokens = number(Kind.MAX_TOKENS)
count = number(Kind.COUNT)
streamed = switch(Kind.STREAMED)


def listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value]


def stop(words: Json) -> Demands:
    return [(Kind.STOP, str(word)) for word in listed(words) if word]


def logprobs(value: Json) -> Demands:
    """Read a switch for logprobs, or a number of alternatives, which switches them on even if it is 0."""
    if value is True:
        yield Kind.LOGPROBS, None
    elif value is not False:
        yield Kind.LOGPROBS, int(value) if int(value) > 0 else None


def alternatives(value: Json) -> Demands:
    if int(value) > 0:
        yield Kind.LOGPROBS, int(value)


def schema(value: Json) -> Demands:
    yield Kind.JSON, read_schema(value)


def read_schema(value: Json) -> Json:
    """Return a JSON Schema, which some APIs send as text."""
    if isinstance(value, str):
        value = json_text.parse_or_keep(value)
    return dict(value)


def pattern(value: Json) -> Demands:
    yield Kind.PATTERN, str(value)


def one_of(texts: Json) -> Demands:
    yield Kind.PATTERN, "|".join(map(re.escape, texts))


def response_format(value: Json) -> Demands:
    """Read OpenAI's `response_format`, or one of its imitations, which keep the schema in different places."""
    if value["type"] == "text":
        return
    if not value["type"].startswith("json"):
        yield Kind.FIXED, value
        return
    inner = value.get("json_schema") or value
    if inner.get("schema") is not None:
        yield from schema(inner["schema"])
    else:
        yield Kind.JSON, value.get("json_schema") or {}


def modalities(wanted: Json) -> Demands:
    if wanted:
        yield Kind.MEDIA, any(modality.lower() != "text" for modality in listed(wanted))


def reasoning_effort(effort: Json) -> Demands:
    if effort == "none":
        yield Kind.REASONING_BUDGET, 0


def thinking(value: Json) -> Demands:
    """Read Anthropic's `thinking`, which Bedrock, Cohere and others have taken over."""
    if value["type"] == "disabled":
        yield Kind.REASONING_BUDGET, 0
        return
    yield Kind.REASONING_BUDGET, value.get("budget_tokens") or value.get("token_budget")
    if value.get("display") == "omitted":
        yield Kind.REASONING_SHOWN, False
    elif value["type"] == "enabled":
        yield Kind.REASONING_SHOWN, True


def tools(definitions: Json) -> Demands:
    """Read a list of tools in OpenAI's or Anthropic's form."""
    yield Kind.TOOLS, list(_offered(definitions))


def tools_in_turns(turns: Json) -> Demands:
    """Read the tools that a conversation adds on its way, in an item of its own or in a block of a message."""
    added: list[Json] = []
    for turn in turns if isinstance(turns, list) else ():
        declared = lookup(turn, "tools") if lookup(turn, "type") != "mcp_list_tools" else None
        added += declared if isinstance(declared, list) else []
        added += [lookup(each, "definition") for _, each in children(lookup(declared, "add"))]
        added += [lookup(block, "tool", "definition") for _, block in children(lookup(turn, "content"))]
    if definitions := list(filter(None, added)):
        yield from tools(definitions)


def _offered(definitions: Json) -> Iterator[OfferedTool]:
    for tool in definitions:
        kind = tool.get("type") or "function"
        definition = tool.get(kind) if isinstance(tool.get(kind), dict) else tool
        if kind == "namespace":
            yield from _offered(tool["tools"])
        elif kind in ("function", "custom"):
            schema = definition.get("parameters") or definition.get("input_schema")
            yield OfferedTool(definition["name"], schema, takes_text=kind == "custom" and not schema)
        else:
            is_a_set = "toolset" in kind or kind == "computer_use"
            yield OfferedTool(tool.get("name") or kind, is_built_in=True, brings_functions=is_a_set)


def tool_mode(mode: Json) -> Demands:
    if mode.lower() in ("required", "any"):
        yield Kind.MUST_CALL, True
    elif mode.lower() == "none":
        yield Kind.MAY_CALL, []


def only_tool(name: Json) -> Demands:
    return [(Kind.MUST_CALL, True), (Kind.MAY_CALL, [str(name)])]


def tool_choice(choice: Json) -> Demands:
    """Read a tool choice in OpenAI's form: a mode, one tool, or a mode with a list of allowed tools."""
    if isinstance(choice, str):
        yield from tool_mode(choice)
    elif "allowed_tools" in choice or choice.get("type") == "allowed_tools":
        allowed = choice.get("allowed_tools", choice)
        yield from tool_mode(allowed.get("mode") or "auto")
        if allowed.get("tools"):
            yield Kind.MAY_CALL, [_chosen_name(tool) for tool in allowed["tools"]]
    elif choice.get("type") == "mcp" and not choice.get("name"):  # any tool of one server
        yield Kind.MUST_CALL, True
    else:
        yield from only_tool(_chosen_name(choice))


def _chosen_name(tool: Json) -> str:
    if isinstance(tool, str):
        return tool
    return str(lookup(tool, tool.get("type", "function"), "name") or tool.get("name") or tool["type"])
