"""Small keys that stand for an exchange, so that partners can be found without holding the files."""

from dataclasses import dataclass
from itertools import takewhile

from reccli.model import Exchange, Json
from reccli.ops.diff import prompt_meaning
from reccli.ops.diff.links import Links
from reccli.ops.diff.operands import Source
from reccli.wire import json_text


@dataclass(frozen=True, eq=False)
class Ref:
    """Enough of an exchange to find its partner by, and to load it again."""

    source: Source
    name: str
    number: int
    test: str | None
    kind: str  # the last step of its URL
    turns: int
    questions: int  # hashes: of what the user and the system said,
    conversation: int  # of all the messages,
    parameters: int  # of the parameters,
    request: int | None  # and of all that with the model
    answer: int  # of the messages with their reply
    latest: int  # of what was said since the model last spoke
    delivery: int  # of how the reply was asked to come
    has_logprobs: bool
    standing: tuple[bool, ...] = ()  # of several that fit one place, the highest is the one that tests use


def ref(source: Source, name: str, exchange: Exchange) -> Ref:
    links = Links({}, exchange.number)
    messages = []
    for message in prompt_meaning.messages(exchange.prompt, links):
        messages.append([message["role"], message["text"], message["tool_calls"]])
    questions = [message for message in messages if message[0] in ("user", "system", "developer")]
    parameters = {name: setting.value for name, setting in prompt_meaning.settings(exchange.prompt, links).items()}
    request = None
    if exchange.request.body is not None:
        request = _hash([messages, parameters, exchange.request.model])
    return Ref(
        source=source,
        name=name,
        number=exchange.number,
        test=exchange.test_id,
        kind=(exchange.request.url or "").partition("?")[0].rpartition("/")[2],
        turns=len(messages),
        questions=_hash(questions),
        conversation=_hash(messages),
        parameters=_hash(parameters),
        request=request,
        answer=_hash([messages, _said(exchange)]),
        latest=_hash(list(takewhile(lambda message: message[0] != "assistant", reversed(messages)))),
        delivery=_hash([exchange.prompt.parameters.get(name) for name in prompt_meaning.DELIVERY]),
        has_logprobs=any(choice.tokens for choice in exchange.choices),
    )


def _said(exchange: Exchange) -> Json:
    if not exchange.choices:
        return str(exchange.error)
    first = exchange.choices[0]
    return [first.text.strip(), [[call.name, call.arguments] for call in first.tool_calls]]


def _hash(value: Json) -> int:
    return hash(json_text.readable(value, sort_keys=True))
