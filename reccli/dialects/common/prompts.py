"""The helpers with which dialects build prompts.

Each helper is given the nodes that it reads, and keeps all else around them as the rest. A value of an unexpected type
is not read, so it stays in the rest too. Reading a prompt therefore never fails, and loses nothing.
"""

import re
from collections.abc import Callable, Iterable
from itertools import groupby

from reccli.dialects.common import media
from reccli.model import Json, Media, Message, Part, Prompt, Reasoning, Text, Tool, ToolCall, ToolResult
from reccli.wire import json_text, multipart, packing
from reccli.wire.nodes import Node
from reccli.wire.patches import REMOVE, apply, gather, lookup

PartReader = Callable[[Node], Part | None]

_SWITCHES = ("any", "web_search_options")  # an empty object under these keys turns something on
_PLAIN_KEYS = ("prompt", "inputs", "inputText", "texts")
_MEDIA_WORDS = ("image", "audio", "video", "document", "file")
_MODEL_IN_URL = re.compile(r"/(?:models|deployments)/([^/:?]+)[:/]|/model/([^/?]+)/|[?&]model_endpoint_name=([^&]+)")


def unread(holder: Node, *read: Node) -> Json:
    """Return an object without the nodes that were read and without empty fields, or None if nothing is left."""
    if not isinstance(holder.value, dict):
        return None
    depth = len(holder.location)
    left, deeper = dict(holder.value), []
    for node in read:
        if node.value is not None and len(node.location) == depth + 1:  # as nearly all are, and a patch costs far more
            left.pop(node.location[-1], None)
        elif node.value is not None:
            deeper.append((node.location[depth:], REMOVE))
    return without_empties(apply(left, gather(deeper)) if deeper else left) or None


def without_empties(value: Json) -> Json:
    """Return an object without its empty fields. SDKs differ in whether they write the fields that are not set."""
    if not isinstance(value, dict):
        return value
    kept = {}
    for key, item in value.items():
        item = without_empties(item)
        if item not in (None, {}, []) or (item == {} and key in _SWITCHES):
            kept[key] = item
    return kept


def string(node: Node) -> Node:
    """Return the node if it holds a string, and otherwise a missing node at the same place."""
    if isinstance(node.value, str):
        return node
    return Node(None, node.location)


def content_of(turn: Node, *keys: str) -> Node:
    """Return the content of a turn, under the first of the keys that it has.

    A turn that is not an object is its own content.
    """
    if isinstance(turn.value, dict):
        return turn.first(*keys)
    return turn


def parts(content: Node, read_part: PartReader) -> list[Part]:
    """Read the parts of a message's content, which is a string, one part, or a list of either."""
    found: list[Part] = []
    for node in items(content):
        if isinstance(node.value, str):
            found.append(Text(node.value, node.location))
        else:
            found.append(read_part(node) or _media(node))
    return found


def items(node: Node) -> list[Node]:
    if node.value is None:
        return []
    if isinstance(node.value, list) and not isinstance(node.get(0), int | float):  # numbers are one text's token ids
        return list(node.items())
    return [node]


def _media(part: Node) -> Media:
    label = part.get("type")
    if not isinstance(label, str):
        label = next(iter(unread(part) or ()), "data")
    for word in _MEDIA_WORDS:
        if word in label:
            return Media(word, without_empties(part.value), part.location)
    return Media(label, without_empties(part.value), part.location)


def text(part: Node, content: Node, *read: Node) -> Text | None:
    if not isinstance(content.value, str):
        return None
    return Text(content.value, content.location, unread(part, content, *read))


def reasoning(part: Node, content: Node, *read: Node) -> Reasoning:
    content = string(content)
    return Reasoning(content.value or "", content.location, unread(part, content, *read))


def tool_call(part: Node, id_: Node, name: Node, arguments: Node, *read: Node) -> ToolCall:
    id_, name, value = string(id_), string(name), arguments.value
    if isinstance(value, str) and value.strip():
        value = json_text.parse_or_keep(value)
    elif value is None or isinstance(value, str):
        value = {}
    rest = unread(part, id_, name, arguments, *read)
    return ToolCall(id_.value, name.value or str(part.get("type")), value, arguments.location, rest)


def tool_result(part: Node, call_id: Node, content: Node, read_part: PartReader, *read: Node) -> ToolResult:
    call_id = string(call_id)
    rest = unread(part, call_id, content, *read)
    return ToolResult(call_id.value, tuple(parts(content, read_part)), content.location, rest)


def as_json_text(node: Node) -> Text:
    """Return a tool result that is JSON data as a text part."""
    return Text(json_text.readable(node.value, sort_keys=True), node.location)


def messages(role: str, found: Iterable[Part], turn: Node, *read: Node) -> list[Message]:
    """Build the messages of one turn.

    Each tool result becomes a message of its own, though some APIs have the user send results.
    """
    rest = None
    if read:
        rest = unread(turn, *read)
    turn_messages = []
    for is_result, run in groupby(found, lambda part: isinstance(part, ToolResult)):
        if is_result and role in ("user", "tool"):
            turn_messages += [Message("tool", (part,), turn.location, rest) for part in run]
        else:
            turn_messages.append(Message(role, tuple(run), turn.location, rest))
    return turn_messages or [Message(role, (), turn.location, rest)]


def system(content: Node, read_part: PartReader) -> list[Message]:
    if content.value is None:
        return []
    return messages("system", parts(content, read_part), content)


def variables(values: Node, read_part: PartReader) -> list[Message]:
    """Read the values that a request fills into a stored prompt, as one message each."""
    found = []
    for value in values.items():
        found += messages(f"variable {value.location[-1]}", parts(value, read_part), value)
    return found


def chat(body: Node, read_part: PartReader, tools: Node | None = None) -> Prompt:
    """Read a request that has a `system` field beside a list of `messages`, each with a role and content."""
    turns = body.at("messages")
    found = system(body.at("system"), read_part) + variables(body.at("promptVariables"), read_part)
    for turn in turns.items():
        role, content = string(turn.at("role")), content_of(turn, "content")
        found += messages(role.value or "user", parts(content, read_part), turn, role, content)
    return build(body, found, turns, body.at("system"), body.at("promptVariables"), tools=tools)


def build(body: Node, found: Iterable[Message], *read: Node, tools: Node | None = None) -> Prompt:
    tools = tools or body.at("tools")
    offered = []
    if isinstance(tools.value, list):
        offered = [Tool(_tool_name(tool), tool.value, tool.location) for tool in tools.items()]
        read = (*read, tools)
    return Prompt(tuple(found), tuple(offered), unread(body, string(body.at("model")), *read) or {})


def _tool_name(tool: Node) -> str:
    for name in (tool.get("name"), tool.get("function", "name"), tool.get("toolSpec", "name"), tool.get("type")):
        if isinstance(name, str):
            return name
    return next(iter(unread(tool) or ()), "")


def no_part(_: Node) -> None:
    """Read no part. This is the part reader of an API that takes only text."""


def read_plain(body: Node, url: str) -> Prompt | None:
    """Read a prompt that is one text or a list of texts."""
    prompt = body.first(*_PLAIN_KEYS)
    if not isinstance(prompt.value, str | list) or body.has("messages") or body.has("input"):
        return None
    found = system(body.at("system"), no_part)
    for item in items(prompt):
        found += messages("user", parts(item, no_part), item)
    return build(body, found, prompt, body.at("system"))


def read_other(body: Node) -> Prompt:
    """Read a body in no dialect's shape, whose fields all become parameters. So do the fields of an upload."""
    if isinstance(body.value, dict):
        return build(body, ())
    if body.value is None:
        return Prompt()
    form = None
    if isinstance(body.value, str):
        form = multipart.read(body.value)
    if form is None:
        return Prompt(parameters={"body": body.value})
    by_name: dict[str, list[Json]] = {}
    for field in form:
        by_name.setdefault(field.name, []).append(_form_value(field))
    parameters: dict[str, Json] = {}
    for name, values in by_name.items():
        parameters[name] = values[0] if len(values) == 1 else values
    return Prompt(parameters=parameters)


def _form_value(field: multipart.FormField) -> Json:
    content = media.describe(field.data)
    if packing.is_text(field.data):
        content = field.data.decode("utf-8", "surrogateescape")
    if field.filename is None and not field.headers:
        return content
    return {"filename": field.filename, **field.headers, "content": content}


def requested_model(body: Json, url: str | None) -> str | None:
    for named in (lookup(body, "model"), lookup(body, "model_config", "model")):
        if named and isinstance(named, str):
            return named
    found = _MODEL_IN_URL.search(url or "")
    if not found:
        return None
    from urllib.parse import unquote  # slow to import, and seldom needed

    return unquote(found[found.lastindex or 0])
