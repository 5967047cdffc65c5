"""Reads the tool calls in OpenAI chat replies.

Other servers number, repeat and cut the fragments in many different ways.
"""

from reccli.dialects.common.assembler import Assembler, expect
from reccli.dialects.common.builders import CallBuilder, ChoiceBuilder
from reccli.model import Json


def read(message: Json, choice: int, out: Assembler, *, streamed: bool) -> None:
    for fragment in message.get("tool_calls") or ():
        function = fragment.get("function") or fragment.get("custom") or {}
        _read_fragment(fragment, function, choice, out, streamed=streamed)
    function = message.get("function_call")
    if function and (function.get("name") or function.get("arguments")):
        _read_fragment({"index": "function_call"}, function, choice, out, streamed=streamed)


def _read_fragment(fragment: Json, function: Json, choice: int, out: Assembler, *, streamed: bool) -> None:
    id_, name = fragment.get("id"), expect(function.get("name") or "", str)
    key = "arguments"
    if "input" in function:
        key = "input"
    call = None
    if streamed:
        call = _continued_call(fragment, name, function.get(key), out.choice(choice))
    if call is None:
        if not (id_ or name or function.get(key)):
            return
        call = out.open_call(fragment.get("index"), id_, name, choice=choice)
    elif name != call.name:
        call.name += name
    elif id_ and _is_resent(call, function.get(key)):
        out.repeat(call.arguments, function, key)
        return
    if id_ and not call.id:
        call.id = str(id_)
    if key == "input":
        call.takes_json = False
    out.arguments(call, function, key)


def _continued_call(fragment: Json, name: str, arguments: Json, choice: ChoiceBuilder) -> CallBuilder | None:
    """Return the call that a streamed fragment continues, or None if it starts a new one.

    Indices may be missing, or the same for every call, so ids and names count too.
    """
    id_, index = fragment.get("id"), fragment.get("index")
    call = choice.open_calls.get(index)
    if call is None and index is None and choice.calls:
        call = choice.calls[-1]
    if call is None or (id_ and id_ == call.id):
        return call
    if id_ and call.id:
        for known in choice.calls:
            if known.id == id_:
                return known
        if name:
            return None
        return call
    starts_another = name and call.name and _has_whole_arguments(call) and (arguments or name != call.name)
    if starts_another:
        return None
    return call


def _has_whole_arguments(call: CallBuilder) -> bool:
    pieces = call.arguments.parts.get(None)
    if not pieces:
        return call.object is not None
    return bool(pieces[-1].value.rstrip().endswith("}")) and isinstance(call.parsed_arguments(), dict)


def _is_resent(call: CallBuilder, arguments: Json) -> bool:
    return isinstance(arguments, str) and _has_whole_arguments(call) and arguments == call.arguments.text
