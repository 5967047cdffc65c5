"""Sums up a reply for a listing: how it starts, and how long it is."""

from reccli.model import Choice, Exchange, ToolCall
from reccli.wire import json_text

GIST_LENGTH = 100


def call_text(call: ToolCall) -> str:
    if isinstance(call.arguments, str):
        return f"{call.name}({call.arguments})"
    return f"{call.name}({json_text.readable(call.arguments)})"


def gist(exchange: Exchange) -> str:
    """Return the start of an exchange's reply, on one line."""
    text = ""
    if exchange.choices:
        text = _said(exchange.choices[0])
    if not text and exchange.error:
        text = str(exchange.error)
    if not text and exchange.summary:
        text = exchange.summary.headline
    return " ".join(text[: 4 * GIST_LENGTH].split())[:GIST_LENGTH]


def _said(choice: Choice) -> str:
    answers = [passage.text for passage in choice.passages if not passage.is_commentary]
    if text := " ".join(answers) or choice.text.strip() or choice.refusal:
        return text
    if choice.tool_calls:
        return "→ " + ", ".join(map(call_text, choice.tool_calls))
    return choice.reasoning and f"(reasoning) {choice.reasoning}"


def output_tokens(exchange: Exchange) -> int | None:
    """Return the provider's count of output tokens, or else the number of tokens that have logprobs."""
    if exchange.usage and exchange.usage.output is not None:
        return exchange.usage.output
    return sum(len(choice.tokens) for choice in exchange.choices) or None
