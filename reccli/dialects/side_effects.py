"""Decides whether a request can be sent again: it must act on nothing, and need nothing that a provider has stored.

A tool or an item passes only if its kind is listed here. The kinds are from the providers' SDKs.
"""

import re
from collections.abc import Iterator, Mapping

from reccli.dialects.common import vocabulary
from reccli.model import Json
from reccli.wire.patches import children, lookup

_REMOTE = "it has remote MCP tools, which the provider would really call"
_STORED = "the provider keeps a part of its prompt"

# The client runs these tools itself, or they only read, or they run in a sandbox.
_HARMLESS_TOOLS = {
    *("function", "function_declarations", "custom", "namespace", "bash", "local_shell", "apply_patch", "memory"),
    *("text_editor", "computer", "computer_use", "computer_use_preview"),
    *("tool_search", "tool_search_tool_regex", "tool_search_tool_bm25", "web_search", "web_search_preview"),
    *("web_fetch", "google_search", "google_search_retrieval", "google_maps", "url_context", "openrouter:web_search"),
    *("code_interpreter", "code_execution", "image_generation"),
}
_HARMLESS_ITEMS = {
    *("message", "user_input", "model_output", "text", "input_text", "output_text", "summary_text", "refusal"),
    *("reasoning", "reasoning_text", "thinking", "redacted_thinking", "thought", "compaction"),
    *("image", "image_url", "input_image", "audio", "audio_url", "input_audio", "video", "video_url"),
    *("file", "input_file", "document", "document_url", "search_result", "computer_screenshot"),
    *("tool_use", "tool_result", "server_tool_use", "function_result", "function_response", "tool_reference"),
    *("additional_tools", "configuration_update"),
}
_STEP_OF_A_TOOL = re.compile(r"_(?:tool_)?(?:call|call_output|result|output)$")
_PART_KEYS = {  # Gemini's parts have no type
    *("text", "thought", "thought_signature", "inline_data", "file_data", "video_metadata", "media_resolution"),
    *("function_call", "function_response", "tool_call", "tool_response", "executable_code", "code_execution_result"),
}
_ITEM_LISTS = ("messages", "input", "contents", "system", "instructions", "content", "output")
_WRAPPERS_OF_TOOLS = ("add", "definition", "remove")
_STORED_PARAMETERS = {
    *("previous_response_id", "previous_interaction_id", "conversation", "cached_content", "thread", "container"),
    *("agent", "environment", "data_sources"),
}
_ACTING_PARAMETER = re.compile(r"^tool_|integration|connector|webhook|callback")
_SETTINGS_OF_TOOLS = {"tool_choice", "tool_config", "tool_stream", "tool_prompt_format", "tool_results"}
_HARMLESS_PLUGINS = ("web", "file-parser", "response-healing")  # OpenRouter's
_STORED_FILE = re.compile(r"generativelanguage\.googleapis\.com/.*files/|^gs://|^files/")
_VERSION = re.compile(r"(?:_\d+)+$")


def find_obstacle(body: Mapping[str, Json]) -> str | None:
    """Return the reason why a request must not be sent again, or None if all of it is known to be harmless."""
    return next(_list_obstacles(body), None)


def _list_obstacles(body: Mapping[str, Json]) -> Iterator[str]:
    parameters = {_in_snake_case(name) for name, value in body.items() if value}
    if parameters & _STORED_PARAMETERS or isinstance(body.get("prompt"), dict):
        yield _STORED
    for name in sorted(parameters - _SETTINGS_OF_TOOLS):
        if _ACTING_PARAMETER.search(name):
            yield _explain_unknown("a parameter", name)
    for _, plugin in children(body.get("plugins")):
        if (kind := str(lookup(plugin, "id") or plugin)) not in _HARMLESS_PLUGINS:
            yield _explain_unknown("a plugin", kind)
    if body.get("background") is True:
        yield "it starts a job in the background"
    yield from _in_holder(body)
    for group in ("config", "extra_body"):  # where an SDK's own arguments are stored
        if isinstance(body.get(group), dict):
            yield from _list_obstacles(body[group])


def _in_holder(holder: Mapping[str, Json]) -> Iterator[str]:
    """Yield the obstacles in the tools and items that a request, a message or an item holds."""
    if any("mcp" in name.lower() for name, value in holder.items() if value):
        yield _REMOTE
    yield from _in_tools(holder.get("tools"))
    for part in _as_objects(holder.get("parts")):
        yield from _in_untyped_part(part)
    is_a_call = "name" in holder or str(holder.get("type")).endswith("_result")  # its input or output is data
    for name in _ITEM_LISTS:
        if isinstance(holder.get(name), list) or not is_a_call:
            for item in _as_objects(holder.get(name)):
                yield from _in_item(item)


def _in_tools(declared: Json) -> Iterator[str]:
    for tool in declared if isinstance(declared, list) else [declared]:
        if isinstance(tool, dict):
            yield from _in_tool(tool)
        elif tool:
            yield _explain_unknown("a tool", str(tool))


def _in_tool(tool: Mapping[str, Json]) -> Iterator[str]:
    if "type" in tool or "name" in tool or "function" in tool:
        kinds = [str(tool.get("type") or "function")]
    else:  # Gemini names each kind by a key
        kinds = [key for key, value in tool.items() if value is not None and key not in _WRAPPERS_OF_TOOLS]
    if kinds == ["shell"] and lookup(tool, "environment", "type") in (None, "local"):
        kinds = ["local_shell"]
    for kind in kinds:
        if _plain_kind(kind) not in _HARMLESS_TOOLS:
            yield _explain_unknown("a tool", kind)
    if "server_url" in tool or "connector_id" in tool:
        yield _REMOTE
    container = tool.get("container")
    if isinstance(container, str) or any(lookup(container, name) for name in ("file_ids", "network_policy")):
        yield _STORED
    for name in ("tools", "add", "definition"):
        yield from _in_tools(tool.get(name))


def _in_item(item: Mapping[str, Json]) -> Iterator[str]:
    kind = str(item.get("type") or "message")
    tool = _STEP_OF_A_TOOL.sub("", kind).removeprefix("bash_").removeprefix("text_editor_")
    if _needs_the_provider(kind, item):
        yield _STORED
    elif tool == kind and kind not in _HARMLESS_ITEMS:
        yield _explain_unknown("an item", kind)
    elif kind in _HARMLESS_ITEMS:
        yield from _in_holder(item)
    elif tool in _HARMLESS_TOOLS or tool == "shell":  # a past step, in which the provider only finds what it reads
        yield from _in_past_step(item)
    else:
        yield _explain_unknown("an item", kind)


def _in_past_step(item: Mapping[str, Json]) -> Iterator[str]:
    yield from _in_tools(item.get("tools"))
    if any(part.get("file_id") for part in _as_objects(item.get("output"))):
        yield _STORED


def _needs_the_provider(kind: str, item: Mapping[str, Json]) -> bool:
    """Tell whether an item only points at something that the provider has stored."""
    if kind in ("item_reference", "container_upload") or item.keys() - {"type"} == {"id"}:
        return True
    if kind == "reasoning" and item.get("id"):
        return not (item.get("encrypted_content") or item.get("content"))
    holders = (item, item.get("file"), item.get("source"))
    if any(lookup(holder, "file_id") for holder in holders) or item.get("container_id"):
        return True
    return bool(lookup(item, "audio", "id") or _STORED_FILE.search(str(item.get("uri") or "")))


def _in_untyped_part(part: Mapping[str, Json]) -> Iterator[str]:
    for key, value in part.items():
        if value is not None and _in_snake_case(key) not in _PART_KEYS:
            yield _explain_unknown("a part", key)
        elif _STORED_FILE.search(str(lookup(value, "fileUri") or lookup(value, "file_uri") or "")):
            yield _STORED


def _explain_unknown(what: str, kind: str) -> str:
    if "mcp" in kind.lower():
        return _REMOTE
    return f"it has {what} that may act on something, or need what the provider keeps ({kind[:40]})"


def _plain_kind(kind: str) -> str:
    """Return the name of a tool's kind in snake case, and without the date of its version."""
    undated = _VERSION.sub("", kind)
    return undated if undated.islower() else _in_snake_case(undated)


def _in_snake_case(name: str) -> str:
    return "_".join(vocabulary.split_words(name))


def _as_objects(value: Json) -> list[dict[str, Json]]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
