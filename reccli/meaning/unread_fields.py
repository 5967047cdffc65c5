"""Compares the fields that no dialect reads.

That is possible only between two streams, or two whole replies, of one API.
"""

from collections.abc import Iterator
from itertools import islice

from reccli.dialects.common import media
from reccli.meaning import differences
from reccli.meaning.differences import Difference
from reccli.meaning.operands import DiffOperand, Rules
from reccli.model import Exchange
from reccli.wire.patches import identical, lookup, walk


def have_same_form(a: Exchange, b: Exchange) -> bool:
    return (a.dialect, a.streamed, a.kind) == (b.dialect, b.streamed, b.kind)


def list_uncompared(a: Exchange, b: Exchange) -> tuple[str, ...]:
    """Return the names of the unread fields that differ, for two exchanges whose forms cannot be compared."""
    if have_same_form(a, b):
        return ()
    names = []
    for own, other in ((a.rest.fields, b.rest.fields), (b.rest.fields, a.rest.fields)):
        for location, value in walk(own):
            is_leaf = not isinstance(value, dict | list)
            if is_leaf and not identical(value, lookup(other, *location)):
                names.append(next(step for step in reversed(location) if isinstance(step, str)))
    return tuple(dict.fromkeys(names))


def without_restatements(found: list[Difference]) -> Iterator[Difference]:
    """Yield the differences without those that a stream's closing event repeats under other paths."""
    in_blocks = set(map(_essence, filter(_is_in_a_block, found)))
    for difference in found:
        if _is_in_a_block(difference) or _essence(difference) not in in_blocks:
            yield difference


def _is_in_a_block(difference: Difference) -> bool:
    return difference.location[1:2] == ("blocks",)


def _essence(difference: Difference) -> str:
    return repr((difference.location[-1], difference.a, difference.b))


def follows_the_request(echo: Difference, a: Exchange, b: Exchange) -> bool:
    """Tell whether an echoed setting differs only because the request's setting does, which is reported already."""
    name = echo.location[1]
    return not identical(lookup(a.request.body, name), lookup(b.request.body, name))


def compare_layout_and_token_details(a: Exchange, b: Exchange, rules: Rules) -> Iterator[Difference]:
    """Yield the differences in layout and token details.

    They are looked at only if the replies are the same, since they would otherwise repeat that difference.
    """
    yield from differences.compare_values(("rest",), a.rest.layout, b.rest.layout, 0)
    if rules.logprob_tolerance:  # the details follow the order of the alternatives, which slack may change
        return
    first, second = a.rest.token_details, b.rest.token_details
    for name in first | second:
        location = ("rest", "logprobs", name)
        yield from islice(differences.compare_values(location, first.get(name), second.get(name), rules.tolerance), 1)


def compare_framing(a: DiffOperand, b: DiffOperand) -> Iterator[Difference]:
    """Yield the differences in what a body holds outside its document: event names, and unreadable bytes."""
    first, second = a.stored.response, b.stored.response
    if first.names and second.names and first.names != second.names:
        yield Difference(("event names",), list(first.names.values()), list(second.names.values()))
    if (first.problems or second.problems) and first.data != second.data:
        yield Difference(("damaged body",), media.describe(first.data), media.describe(second.data))
