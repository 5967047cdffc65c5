"""Recognises a tool that was only renamed, which `replace` mends in requests and replies alike."""

from collections.abc import Sequence
from contextlib import suppress

from reccli.caching import cached_on_owner
from reccli.errors import ReccliError
from reccli.model.demands import DemandKind, OfferedTool
from reccli.recording.reading import Recording
from reccli.requests import schemas
from reccli.requests.changes import RequestChange, compare_requests
from reccli.requests.nearest import RecordedTurn
from reccli.requests.parsed_request import ParsedRequest
from reccli.rewrite import replace


def find_renamed_tools(
    turn: RecordedTurn, live: ParsedRequest, changes: Sequence[RequestChange]
) -> list[tuple[str, str]]:
    """Return the old and the new name of each renamed tool, if `replace` would bring the recording nearer.

    It is tried here, since it also changes the name in a prompt, where the test may have kept it.
    """
    old, new = _list_tools(turn, turn.asked), _list_tools(turn, live)
    gone, added = [name for name in old if name not in new], [name for name in new if name not in old]
    if not gone or len(gone) != len(added):
        return []
    renames = tuple(zip(gone, added, strict=True))
    with suppress(ReccliError):
        replaced = turn.reader.read(_replaced(turn.recording, renames).exchanges[turn.exchange.number].request)
        left = compare_requests(replaced, live)
        offered = _list_tools(turn, replaced)
        has_same_schemas = all(offered.get(name) == new[name] for name in added)
        is_alike = all(schemas.list_properties(new[name].schema) for name in added) or not any(map(_is_in_tools, left))
        fields_before = {change.field for change in changes}
        if has_same_schemas and is_alike and all(_is_in_tools(each) or each.field in fields_before for each in left):
            return list(renames)
    return []


def _list_tools(turn: RecordedTurn, request: ParsedRequest) -> dict[str, OfferedTool]:
    tools: dict[str, OfferedTool] = {}
    for demand in turn.located.read_demands(request.body, request.prompt):
        if demand.kind is DemandKind.TOOLS:
            tools |= {tool.name: tool for tool in demand.value if not tool.is_built_in}
    return tools


def _is_in_tools(change: RequestChange) -> bool:
    return change.location[:2] == ("parameters", "tools")


@cached_on_owner
def _replaced(recording: Recording, renames: tuple[tuple[str, str], ...]) -> Recording:
    for old, new in renames:
        recording, _ = replace.rewrite(replace.Substitution(old, new), recording)
    return recording
