"""`diff --judge`: asks the user's command whether two answers agree."""

import re

from reccli.errors import ReccliError
from reccli.evidence import processes
from reccli.model import Exchange, Json
from reccli.output import labels
from reccli.output.screen import abridge
from reccli.requests.breaches import list_calls
from reccli.wire import json_text

_LONGEST_REASON = 300
_HINT = "It must exit 0 if the answers agree, and 1 if they do not."
# Python, Node, Java and Ruby exit 1 on an uncaught exception, so only their stack trace tells a crash from a verdict.
_STACK_FRAME = re.compile(
    r"""^(?:[ |]+File ".+", line \d+|[ \t]+at .+\.\w+:\d[\d:]*\)?$|\S+:\d+:in [`'])""", re.MULTILINE
)


class Judge:
    def __init__(self, command: str) -> None:
        if not command.strip():  # the shell would exit 0, and every pair would agree
            raise ReccliError("--judge needs a command", "Give a shell command, or leave the option out.")
        self._command = command
        self._rulings: dict[bytes, str | None] = {}

    def find_difference(self, a: Exchange, b: Exchange) -> str | None:
        """Return the judge's objection, or None if it finds that the answers agree."""
        prompt = [{"role": message.role, "text": message.text} for message in a.prompt.messages or b.prompt.messages]
        first, second = _describe_answer(a), _describe_answer(b)
        key = json_text.dump([prompt, first, second])  # a judge may cost money, so copies are judged once
        if key not in self._rulings:
            pair = {"prompt": prompt, "a": _describe_source(a) | first, "b": _describe_source(b) | second}
            self._rulings[key] = self._ask(json_text.dump(json_text.finite(pair)) + b"\n", b.file)
        return self._rulings[key]

    def _ask(self, pair: bytes, file: str) -> str | None:
        finished = processes.run(self._command, processes.Output.CAPTURED, stdin=pair)
        said = abridge(finished.output.strip()[-_LONGEST_REASON:], _LONGEST_REASON)
        if finished.status not in (0, 1):
            raise ReccliError(f"the judge exited with {finished.status}" + (said and f": {said}"), _HINT, file=file)
        if finished.status == 1 and _STACK_FRAME.search(finished.output.replace("\r", "")):
            raise ReccliError(f"the judge crashed: {said}", _HINT, file=file)
        if finished.status == 0:
            return None
        return f"the judge says: {said}" if said else "the judge finds that they differ"


def _describe_source(exchange: Exchange) -> dict[str, Json]:
    return {"file": exchange.file, "exchange": exchange.number, "model": exchange.model}


def _describe_answer(exchange: Exchange) -> dict[str, Json]:
    texts = [labels.answer(choice) or choice.refusal for choice in exchange.choices]
    if exchange.summary:
        texts.append(labels.data(exchange.summary.value))
    calls = [{"name": call.name, "arguments": call.arguments} for call in list_calls(exchange)]
    return {"text": "\n\n".join(texts), "tool_calls": calls}
