"""Hooks into the recorders of a traced process, to log what tests send and which exchanges are played.

It must run on Python 3.8. Each wrapper calls the recorder's own function just as it was called, and lets no error of
its own out.
"""

from __future__ import annotations

import copy
import functools
import json
import os
import sys
from collections import Counter
from contextlib import contextmanager
from typing import Any, Callable, Iterator
from urllib.parse import parse_qsl

_probe = sys.modules["_reccli_log"]
_log, _log_request = _probe.log, _probe.log_encrypted


@contextmanager
def _following(recorder: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _log("unfollowed", recorder, type(error).__name__)


def _after(owner: Any, name: str, recorder: str, note: Callable[..., None]) -> None:
    """Wrap a function so that `note` is given the result and the arguments of each call."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        result = original(*arguments, **keywords)
        with _following(recorder):
            note(result, *arguments, **keywords)
        return result

    setattr(owner, name, wrapper)


def follow(module: Any) -> None:
    if module.__name__ == "vcr.cassette":
        with _following("VCR.py"):
            _follow_vcr(module.Cassette)
    elif module.__name__ == "cassetter.cassette":
        with _following("cassetter"):
            _follow_cassetter(module)
    else:
        with _following("Llama Stack"):
            _follow_llama_stack(module)


def _follow_llama_stack(module: Any) -> None:
    requests: dict[str, str] = {}  # by key, from when it is worked out until it is looked up

    def keep(key: str, method: str | None, url: str | None, body: Any) -> None:
        fields = {"key": key, "test_id": module.get_test_context(), "method": method, "url": url, "body": body}
        requests[key] = json.dumps(fields)

    def inference(key: str, method: str, url: str, headers: Any, body: Any) -> None:
        keep(key, method, url, body)

    def http(key: str, url: str, method: str, payload: Any) -> None:
        keep(key, method, url, payload)

    def tool(key: str, provider_name: str, tool_name: str, kwargs: Any) -> None:
        keep(key, None, None, {"provider": provider_name, "tool_name": tool_name, "kwargs": kwargs})

    def looked_up(recording: Any, storage: Any, request_hash: str) -> None:
        request = requests.pop(request_hash, None)
        _log("looked-up")
        if request and not recording:
            _log_request("keyed-miss", request)

    _after(module, "normalize_inference_request", "Llama Stack", inference)
    _after(module.ResponseStorage, "find_recording", "Llama Stack", looked_up)
    for name, note in (("normalize_http_request", http), ("normalize_tool_request", tool)):
        if hasattr(module, name):  # they came later
            _after(module, name, "Llama Stack", note)


def _follow_cassetter(module: Any) -> None:
    """Hook into cassetter. It reads its files in Rust, so only these hooks show that a cassette is in use."""
    match = module.Cassette.match

    def loaded(_: Any, cassette: Any) -> None:
        _log("loaded", _file(cassette))
        _log("cassette", _file(cassette), len(cassette.interactions), _current_test())

    def note(cassette: Any, position: int | None, method: str, uri: str, headers: Any, body: Any) -> None:
        flat = {name.lower(): values[0] for name, values in headers.items() if values}
        processed = module.process_body(body or b"", flat.get("content-type"), flat.get("content-encoding"))
        raw = module.HttpInteraction(module.HttpRequest(method, uri, headers, processed), module.HttpResponse(0), "")
        live = module.scrub_interaction(raw, cassette._security_config).request  # as it would be stored
        is_same = position is not None and live.body == cassette.interactions[position].request.body
        if position is not None:
            _log("played", _file(cassette), position, _current_test(), is_same)
        if not is_same and (position is not None or not cassette.can_record):
            content = json.dumps(live.body.content) if live.body.body_type == "json" else live.body.content
            fields = (method, live.uri, _credentials(uri, flat), content, True, False)
            _log_request("sent", _file(cassette), position, _current_test(), *fields)

    @functools.wraps(match)
    def matching(cassette: Any, *arguments: Any, **keywords: Any) -> Any:
        position = None
        try:
            found = match(cassette, *arguments, **keywords)
            position = found[0]
            return found
        finally:
            with _following("cassetter"):
                note(cassette, position, *arguments, **keywords)

    _after(module.Cassette, "load", "cassetter", loaded)
    module.Cassette.match = matching
    for name in ("requests", "interactions"):
        setattr(module.Cassette, name, _inspecting(getattr(module.Cassette, name).fget))


def _follow_vcr(cassette_class: Any) -> None:
    load, play = cassette_class._load, cassette_class.play_response

    @functools.wraps(load)
    def _load(cassette: Any, *arguments: Any, **keywords: Any) -> Any:
        opened: list[str] = []
        _probe.loading.append(opened)
        try:
            return load(cassette, *arguments, **keywords)
        finally:
            _probe.loading.pop()
            with _following("VCR.py"):
                _note_load(cassette, opened)

    @functools.wraps(play)
    def play_response(cassette: Any, request: Any) -> Any:
        before = Counter(getattr(cassette, "play_counts", ()))
        response = play(cassette, request)
        with _following("VCR.py"):
            (position,) = cassette.play_counts - before
            _note_play(cassette, request, position)
        return response

    cassette_class._load, cassette_class.play_response = _load, play_response
    _after(cassette_class, "can_play_response_for", "VCR.py", _note_lookup)
    _after(cassette_class, "responses_of", "VCR.py", lambda _, cassette, request: _note_inspection(cassette))
    for name in ("requests", "responses"):
        setattr(cassette_class, name, _inspecting(getattr(cassette_class, name).fget))


def _inspecting(getter: Callable[[Any], Any]) -> property:
    def get(cassette: Any) -> Any:
        with _following("VCR.py"):
            if not sys._getframe(1).f_globals.get("__name__", "").startswith(("vcr.", "cassetter.", __name__)):
                _note_inspection(cassette)
        return getter(cassette)

    return property(get)


def _note_inspection(cassette: Any) -> None:
    """Log that a test looked at a cassette's exchanges directly, and so may need even those that it does not play."""
    _log("inspected", _file(cassette))


def _note_load(cassette: Any, opened: list[str]) -> None:
    """Log the files that a cassette was loaded from.

    Positions of exchanges mean something only if there is one file.
    """
    for path in opened:
        _log("loaded", path)
    if len(set(opened)) == 1:
        _log("cassette", opened[0], len(cassette.data), _current_test())
        cassette._reccli_file = opened[0]
        return
    for path in opened:
        _log("inspected", path)


def _note_lookup(is_found: Any, cassette: Any, request: Any) -> None:
    if not is_found and cassette.write_protected:
        _note_request(cassette, request, _filtered(cassette, request), None)


def _note_play(cassette: Any, request: Any, position: int) -> None:
    live, stored = _filtered(cassette, request), cassette.data[position][0]
    is_same = live is None or _parsed(live.body) == _parsed(stored.body)
    _log("played", _file(cassette), position, _current_test(), is_same)
    if not is_same:
        _note_request(cassette, request, live, position)


def _credentials(url: str, headers: Any) -> dict[str, str]:
    """Return a request's headers and parameters from before any filter, which show reccli what its keys are."""
    fields = [*parse_qsl(url.partition("?")[2]), *headers.items()]
    return {str(name): os.fsdecode(value) if isinstance(value, bytes) else str(value) for name, value in fields}


def _note_request(cassette: Any, unfiltered: Any, request: Any, position: int | None) -> None:
    if not request:  # the project's filter ignores it
        return
    headers = _credentials(unfiltered.uri, unfiltered.headers)
    body = request.body if isinstance(request.body, (bytes, str)) else None
    is_whole = body is not None or request.body is None
    by_bytes = position is None and body is not None and _compares_bytes(cassette, request)
    fields = (request.method, request.uri, headers, body, is_whole, by_bytes)
    _log_request("sent", _file(cassette), position, _current_test(), *fields)


def _compares_bytes(cassette: Any, request: Any) -> bool:
    """Tell whether the cassette's matchers tell two spellings of one JSON body apart."""
    try:
        respelled = copy.deepcopy(request)
        respelled.body += b" "
        return not sys.modules["vcr.matchers"].requests_match(request, respelled, cassette._match_on)
    except Exception:  # a project's own matcher may raise anything
        return True


def _file(cassette: Any) -> str:
    return str(getattr(cassette, "_reccli_file", None) or _probe.absolute(cassette._path))


def _filtered(cassette: Any, request: Any) -> Any:
    """Return a request as the project's own filters would store it. The filters get a copy, which they may change."""
    return cassette._before_record_request(copy.deepcopy(request))


def _parsed(body: Any) -> Any:
    if hasattr(body, "getvalue"):
        body = body.getvalue()
    if isinstance(body, str):
        body = body.encode("utf-8", "surrogatepass")
    try:
        return json.loads(body)
    except (TypeError, ValueError):
        return body or None


def _current_test() -> str | None:
    return os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0] or None
