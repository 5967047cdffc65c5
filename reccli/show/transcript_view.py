"""Prints `show --transcript`: a test's turns as one conversation."""

import os
from collections.abc import Sequence

from reccli.meaning import gists
from reccli.model import Exchange, Message, ToolResult
from reccli.output import labels, words
from reccli.output.screen import Screen
from reccli.plurals import counted
from reccli.recording.turns import Turn
from reccli.show import exchange_view
from reccli.show.transcript import Step
from reccli.wire.patches import lookup

_NAME_LENGTH = 12


def show(screen: Screen, title: str, steps: Sequence[Step], *, full: bool) -> None:
    screen.heading(title)
    models = dict.fromkeys(step.turn.exchange.model for step in steps if step.turn.exchange.choices)
    screen.fields([("model", ", ".join(filter(None, models))), ("turns", counted(len(steps), "exchange"))])
    results, shown_results = _results(steps), set[int]()
    last = None
    for step in steps:
        exchange = step.turn.exchange
        if not exchange.choices and not exchange.prompt.messages:
            screen.line()
            screen.paragraph([(f"{_name(step.turn)}: {_briefly(exchange)}", "dim")], ("· ", "dim"))
            continue
        if last and step.follows is not last:
            screen.line()
            screen.line((_restart(step), "dim"))
        for message in step.messages:
            if id(message) not in shown_results:
                exchange_view.section(screen, message.role, "bold blue")
                exchange_view.message(screen, message, full=full)
        shown_results.update(map(id, _reply(screen, step, results.get(step.turn, {}), full=full)))
        last = step.turn


def _name(turn: Turn) -> str:
    if turn.recording.turn_group:  # each turn has a file of its own
        return os.path.basename(turn.recording.file)[:_NAME_LENGTH]
    return f"exchange {turn.exchange.number}"


def _restart(step: Step) -> str:
    if not step.messages:
        return "── asked again"
    if step.follows:
        return f"── going on from {_name(step.follows)}"
    return "── from the start"


def _briefly(exchange: Exchange) -> str:
    body = exchange.request.body
    if lookup(body, "jsonrpc"):
        return f"MCP {lookup(body, 'method') or 'response'} {lookup(body, 'params', 'name') or ''}".rstrip()
    return " ".join(filter(None, [exchange.request.method, words.endpoint(exchange), f"→ {gists.gist(exchange)}"]))


def _results(steps: Sequence[Step]) -> dict[Turn, dict[str | None, Message]]:
    """Return the tool results that answer each turn, by the id of their call.

    They are taken from the turn that goes on from it.
    """
    found: dict[Turn, dict[str | None, Message]] = {}
    for step in steps:
        if step.follows and not step.is_abandoned and step.follows not in found:
            for message in step.messages:
                if message.parts and isinstance(message.parts[0], ToolResult) and message.parts[0].call_id:
                    found.setdefault(step.follows, {})[message.parts[0].call_id] = message
    return found


def _reply(screen: Screen, step: Step, results: dict[str | None, Message], *, full: bool) -> list[Message]:
    """Print a turn's reply with each tool result beside its call, and return the results that were printed."""
    shown = []
    exchange = step.turn.exchange
    for choice in exchange.choices:
        screen.line()
        status = (" abandoned", "yellow") if step.is_abandoned else ""
        screen.line(
            (f"reply{exchange_view.suffix(exchange, choice)}", "bold green"), (f" ({_name(step.turn)})", "dim"), status
        )
        for aside in filter(str.strip, (choice.reasoning, choice.commentary)):
            screen.paragraph(exchange_view.shortened(aside, "dim", full=full))
        for tool in choice.provider_tools:
            exchange_view.provider_tool(screen, tool, full=full)
        for text in filter(str.strip, (choice.refusal, labels.answer(choice), *choice.notes)):
            screen.paragraph([text.strip("\n")])
        for call in choice.tool_calls:
            exchange_view.call(screen, call, full=full)
            if result := results.get(call.id):
                text = "\n".join(filter(None, map(labels.part, result.flattened())))
                screen.paragraph(exchange_view.shortened(text, full=full), ("  ← ", "cyan"))
                shown.append(result)
    exchange_view.outcome(screen, exchange, full=full)
    return shown
