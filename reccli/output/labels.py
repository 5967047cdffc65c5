"""Turns message parts, citations and answers into plain text, for every view."""

from reccli.dialects.common import media
from reccli.meaning.gists import call_text
from reccli.model import Choice, Json, Media, Part, Reasoning, Text, ToolCall
from reccli.wire import json_text
from reccli.wire.patches import lookup, strings


def part(shown: Part) -> str:
    """Return a part of a message as text.

    A tool result only says whether it is an error, since its content follows as parts of its own.
    """
    if isinstance(shown, Reasoning):
        return f"[reasoning] {shown.text}".rstrip()
    if isinstance(shown, Text):
        return shown.text
    if isinstance(shown, ToolCall):
        return f"→ {call_text(shown)}"
    if isinstance(shown, Media):
        return _attachment(shown)
    if lookup(shown.rest, "is_error"):
        return "[error]"
    return ""


def style(shown: Part) -> str:
    if isinstance(shown, Reasoning | Media):
        return "dim"
    return ""


def _attachment(shown: Media) -> str:
    if isinstance(shown.stored, dict):
        facts = [text for location, text in strings(shown.stored) if location[-1] != "type"]
    else:
        facts = [data(shown.stored)]
    described = ", ".join(media.without_binary(fact).strip("[]") for fact in facts)
    if described:
        return f"[{shown.kind}: {described}]"
    return f"[{shown.kind}]"


def data(value: Json) -> str:
    if isinstance(value, str):
        return value
    return json_text.readable(value)


def answer(choice: Choice) -> str:
    """Return a choice's text without commentary, and with a blank line between its messages."""
    if not choice.passages:
        return choice.text
    return "\n\n".join(passage.text for passage in choice.passages if not passage.is_commentary)


def citations(choice: Choice) -> list[str]:
    """Return a line for each source that a choice cites, without repeats."""
    lines = []
    for citation in choice.citations:
        name = citation.title or citation.quote or ""
        if citation.url:
            name = f"{name} <{citation.url}>".lstrip()
        lines.append(" ".join(name.split()) or data(citation.stored))
    return list(dict.fromkeys(lines))
