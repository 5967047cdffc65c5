"""Builds an `Exchange` from what a container found, by having a dialect read it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from reccli import dialects
from reccli.containers.protocol import Container, StoredExchange, StoredFile
from reccli.dialects import Dialect, summaries, text_streams
from reccli.dialects.common import failures, media, prompts, reply_problems, volatile
from reccli.dialects.common.builders import ChoiceBuilder, ReplyBuilder
from reccli.dialects.common.volatile import Noise
from reccli.dialects.parameters import Parameters, not_text
from reccli.model import Choice, Exchange, Failure, Json, Location, Problem, Prompt, Request, Summary
from reccli.model.demands import Demand
from reccli.recording import model_calls, unread_fields
from reccli.wire.frames import Frames
from reccli.wire.nodes import Node
from reccli.wire.patches import lookup

_MOST_PROBLEMS = 10


class LocatedExchange(NamedTuple):
    """An exchange, together with the way back to where it is stored."""

    exchange: Exchange
    position: int  # among the file's stored exchanges
    stored: StoredExchange
    dialect: Dialect | None = None
    replies: Sequence[ReplyBuilder] = ()

    @property
    def builders(self) -> list[ChoiceBuilder]:
        """The builder of each of the exchange's choices."""
        builders = []
        for reply in self.replies:
            builders += [reply.choices[number] for number in sorted(reply.choices)]
        return builders

    @property
    def volatile(self) -> Mapping[str, Noise]:
        if self.dialect:
            return self.dialect.VOLATILE
        return summaries.VOLATILE.get(self.exchange.kind, {})

    def read_demands(self, body: Json, prompt: Prompt) -> list[Demand]:
        """Return what a request asks of its reply, read in the terms of the API that gave this reply."""
        parameters = not_text.BY_KIND.get(self.exchange.kind, Parameters())
        if self.dialect:
            parameters = self.dialect.PARAMETERS
        return parameters.read_demands(body if isinstance(body, dict) else prompt.parameters)  # as of an upload

    def volatile_fields(self, kinds: Collection[Noise] = tuple(Noise)) -> Iterator[tuple[Location, Noise, Json]]:
        """Yield the location, kind and value of each volatile field of some kinds in the response."""
        table = {path: noise for path, noise in self.volatile.items() if noise in kinds}
        return volatile.find_in_events(self.stored.response.events, table, self.stored.locate)


def interpret(file: str, stored_file: StoredFile) -> Iterator[LocatedExchange]:
    container, number = stored_file.container, 0
    for position, stored in enumerate(stored_file.exchanges):
        if stored.summary:
            dialect = None
        else:
            dialect = dialects.recognise(stored.response.events) or text_streams.recognise(stored.response)
        if dialect is None:
            exchange = _other(file, number, container, stored)
            yield LocatedExchange(exchange, position, stored)
            number += 1
            continue
        for replies in _grouped(dialects.assemble(dialect, stored.response, stored.request, stored.url), container):
            exchange = _completion(file, number, container, stored, dialect, replies)
            yield LocatedExchange(exchange, position, stored, dialect, replies)
            number += 1


def _grouped(replies: list[ReplyBuilder], container: Container) -> list[list[ReplyBuilder]]:
    """Group a body's replies into exchanges.

    In a bare file each reply was an exchange of its own, and in an HTTP body they are all one.
    """
    if container.is_bare and all(reply.events for reply in replies):
        return [[reply] for reply in replies]
    return [replies]


def _exchange(
    file: str, number: int, container: Container, stored: StoredExchange, model: str | None, **of_the_body: Json
) -> Exchange:
    """Build an exchange from the fields of its response's body, adding the request, the status and the headers."""
    requested = prompts.requested_model(stored.request, stored.url)
    asked = container.message_form.without_labels(stored.request)
    return Exchange(
        file=file,
        container=container.name,
        number=number,
        test_id=stored.test_id,
        origin=stored.origin,
        request=Request(stored.method, stored.url, _headers(stored, "request"), stored.request, requested),
        status=stored.status,
        headers=_headers(stored, "response"),
        model=model or requested,
        read_prompt=partial(dialects.read_prompt, Node(asked, stored.request_at), stored.url),
        **of_the_body,
    )


def _headers(stored: StoredExchange, side: str) -> Mapping[str, Json]:
    headers = lookup(stored.document, side, "headers")
    if isinstance(headers, dict):
        return headers
    return {}


def _completion(
    file: str, number: int, container: Container, stored: StoredExchange, dialect: Dialect, replies: list[ReplyBuilder]
) -> Exchange:
    last = replies[-1]
    events = range(replies[0].events.start, last.events.stop)
    streamed = _is_stream(stored.response, events, replies)
    error = _error(stored, replies)
    choices = _choices(replies)

    problems = []
    if events.stop == len(stored.response.events):  # the file's own problems are told once, with its last reply
        problems += [*stored.problems, *stored.response.problems]
    for reply in replies:
        problems += reply.problems
        if streamed:
            problems += reply_problems.find_in_stream(reply, has_failed=bool(error))
        if not error:
            problems += reply_problems.find_bad_arguments(reply)
    problems += reply_problems.find_impossible_logprobs(choices)
    if streamed and len(replies) > 1:
        problems.append(Problem("run-together", f"the body holds {len(replies)} responses, shown as choices"))
    if streamed and error and choices:
        problems.append(Problem("api-error", f"an error interrupts the stream, which stops after event {len(events)}"))

    read_rest = partial(
        unread_fields.gather_for_completion, container, stored, dialect, replies, error, streamed=streamed
    )
    is_explained = error or any(problem.code == "unread-output" for problem in problems)
    if not is_explained and all(map(reply_problems.is_blank, choices)):
        problems += reply_problems.find_unread_output(read_rest().fields)

    return _exchange(
        file,
        number,
        container,
        stored,
        dialect=dialect.NAME,
        kind="error" if error and not choices else "completion",
        model=last.model,
        streamed=streamed,
        chunks=len(events) if streamed else None,
        choices=choices,
        prompt_tokens=last.prompt_logprobs.tokens if last.prompt_logprobs else (),
        usage=last.usage(),
        timings=last.timings,
        error=error,
        problems=_capped(problems),
        read_rest=read_rest,
    )


def _is_stream(frames: Frames, events: range, replies: list[ReplyBuilder]) -> bool:
    if replies[-1].is_whole:
        return False
    if len(events) > len(replies) or any(reply.chunked for reply in replies):
        return True
    # In some dialects a chunk looks like a whole response, and then only the framing tells a stream of one chunk.
    return isinstance(frames.value, list) and len(frames.value) == 1


def _choices(replies: list[ReplyBuilder]) -> tuple[Choice, ...]:
    """Return the choices of all the replies.

    If there are several replies, their choices are numbered in one sequence.
    """
    choices: list[Choice] = []
    for reply in replies:
        for number, builder in sorted(reply.choices.items()):
            if len(replies) > 1:
                number = len(choices)
            choices.append(builder.build(number))
    return tuple(choices)


def _error(stored: StoredExchange, replies: list[ReplyBuilder]) -> Failure | None:
    for error in (stored.error, *(reply.error for reply in replies)):
        if error:
            return replace(error, status=error.status or _failing_status(stored))
    return _http_error(stored)


def _other(file: str, number: int, container: Container, stored: StoredExchange) -> Exchange:
    frames = stored.response
    problems = [*stored.problems, *frames.problems]
    error, summary = stored.error or _http_error(stored), stored.summary
    if frames.problems and _is_plain_text(stored):
        problems = list(stored.problems)
        if error and not stored.error:
            error = failures.describe(frames.data.decode("utf-8", "surrogateescape"), error.status)
    if not summary and not error:
        summary = summaries.summarise(stored.method, stored.url, stored.request, frames.value)
    if not summary and not error:
        error = _reported_error(frames)
    if not summary and not error:
        summary = Summary("unknown", _unknown_headline(frames), value=frames.value)
        if model_calls.may_be_one(stored):
            problems.append(Problem("unknown-dialect", f"no reply could be read: {summary.headline}"))

    model = lookup(frames.value, "model")
    if not model or not isinstance(model, str):
        model = prompts.requested_model(stored.request, stored.url)
    return _exchange(
        file,
        number,
        container,
        stored,
        kind=summary.kind if summary else "error",
        model=model,
        streamed=frames.is_stream,
        chunks=len(frames.events) if frames.is_stream else None,
        usage=summaries.usage(frames.value),
        summary=summary,
        error=error,
        problems=_capped(problems),
        read_rest=partial(unread_fields.gather_for_other, container, stored, summary, error, model),
    )


def _is_plain_text(stored: StoredExchange) -> bool:
    """Tell whether a body only opens like JSON. Its server must say so, and it must not be the answer of a model."""
    frames = stored.response
    has_damaged_packing = bool(frames.packing) and frames.problems[0].code == "cut-short"
    if frames.framing not in ("text", "json-lines") or has_damaged_packing:
        return False
    if not _failing_status(stored) and model_calls.may_be_one(stored):
        return False
    headers = {name.lower(): str(value) for name, value in _headers(stored, "response").items()}
    length = headers.get("content-length", "")
    is_whole = bool(frames.packing) or not length.isdecimal() or int(length) <= len(frames.data)
    return is_whole and headers.get("content-type", "").lower().startswith(("text/plain", "text/html"))


def _reported_error(frames: Frames) -> Failure | None:
    for number, event in enumerate(frames.events):
        if number in frames.failures:
            return failures.describe(event)
        if isinstance(event, dict) and (error := failures.find(event)):
            return error
    return None


def _unknown_headline(frames: Frames) -> str:
    if frames.is_stream:
        if not frames.value:
            return "the stream has no events"
        return "unknown stream: not an LLM API that reccli knows"
    if frames.value in (None, []):
        return "the response has no body"
    if frames.framing == "binary":
        return f"unknown body: {media.describe(frames.data)}"
    return "unknown body: not an LLM API that reccli knows"


def _failing_status(stored: StoredExchange) -> int | None:
    if stored.status and stored.status >= 400:
        return stored.status
    return None


def _http_error(stored: StoredExchange) -> Failure | None:
    status = _failing_status(stored)
    if status is None:
        return None
    if stored.response.framing == "binary":
        return failures.describe(None, status)
    return failures.describe(stored.response.value, status)


def _capped(problems: list[Problem]) -> tuple[Problem, ...]:
    if len(problems) <= _MOST_PROBLEMS + 1:
        return tuple(problems)
    more = Problem(problems[-2].code, f"and {len(problems) - _MOST_PROBLEMS - 1:,} more such problems")
    return (*problems[:_MOST_PROBLEMS], more, problems[-1])
