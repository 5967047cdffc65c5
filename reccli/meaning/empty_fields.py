"""Finds the empty fields that only one of two requests sends.

A null means nothing to a model, so a prompt is read without it. But a recorder that compares bodies tells the two
requests apart, so the change counts.
"""

from collections.abc import Iterator, Sequence

from reccli.meaning.differences import Difference, added, removed
from reccli.meaning.operands import DiffOperand, Rules
from reccli.meaning.prompt_meaning import is_empty
from reccli.model import Json, Location
from reccli.wire.patches import identical


def compare(a: DiffOperand, b: DiffOperand, reported: Sequence[Difference], rules: Rules) -> Iterator[Difference]:
    """Yield the differences in empty fields, except those that are `reported` already."""
    first, second = a.exchange, b.exchange
    if first.origin or second.origin or first.container != second.container:  # two programs wrote these requests
        return
    if identical(first.request.body, second.request.body) or first.prompt.dialect != second.prompt.dialect:
        return
    known = set(map(_essence, reported))
    for found in _differences((), first.request.body, second.request.body):
        location = _as_printed(found.location, b if found.only == "b" else a)
        if _essence(found) not in known and not _is_ignored(location, rules):
            yield Difference(location, found.a, found.b, found.only)


def _differences(location: Location, a: Json, b: Json) -> Iterator[Difference]:
    if identical(a, b):
        return
    if isinstance(a, dict) and isinstance(b, dict):
        for key in a | b:
            if key in a and key in b:
                yield from _differences((*location, key), a[key], b[key])
            elif key in a and is_empty(a[key]):
                yield removed((*location, key), a[key])
            elif key in b and is_empty(b[key]):
                yield added((*location, key), b[key])
    elif location and is_empty(a) and is_empty(b):
        yield Difference(location, a, b)
    elif isinstance(a, list) and isinstance(b, list):
        for index, (old, new) in enumerate(zip(a, b, strict=False)):
            if len(a) != len(b) and not identical(_filled(old), _filled(new)):  # the items may be out of step from here
                return
            yield from _differences((*location, index), old, new)


def _filled(value: Json) -> Json:
    if not isinstance(value, dict):
        return value
    return {key: item for key, item in value.items() if not is_empty(item)}


def _essence(difference: Difference) -> str:
    name = str(difference.location[-1:]).replace("_", "").lower()  # parameters are reported in snake_case
    return repr((name, difference.a, difference.b, difference.only))


def _as_printed(location: Location, side: DiffOperand) -> Location:
    """Return a place in a request's body as `diff` prints it: under its message, or else among the parameters."""
    in_the_document = (*side.stored.request_at, *location)
    for number, message in enumerate(side.exchange.prompt.messages):
        depth = len(message.location)
        if 0 < depth < len(in_the_document) and in_the_document[:depth] == message.location:
            return ("prompt", number, *in_the_document[depth:])
    return ("parameters", *location)


def _is_ignored(location: Location, rules: Rules) -> bool:
    tree: Json = None  # it has nothing but this path, for --ignore to match
    for step in reversed(location):
        tree = [*[{}] * step, tree] if isinstance(step, int) else {step: tree}
    patch = rules.ignoring(tree)
    for step in location:
        if not isinstance(patch, dict):
            break
        patch = patch.get(step, {})
    return not isinstance(patch, dict)
