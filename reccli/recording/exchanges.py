"""What a stored exchange means, once a dialect has read it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reccli import dialects
from reccli.containers import bare
from reccli.containers.source import StoredExchange, StoredFile
from reccli.dialects import Dialect, failures, prompts, summaries
from reccli.dialects.assembler import ChoiceBuilder, Reply
from reccli.model import Exchange, Failure, Problem, Summary
from reccli.wire.patches import lookup

_GENERATION_URL = re.compile(
    r"[/:](completions?|(stream)?generate(content)?|chat|messages|responses|interactions|converse|invoke)[\w-]*(\?|$)",
    re.IGNORECASE,
)
_MOST_PROBLEMS = 10


class LocatedExchange(NamedTuple):
    """An exchange, with the way back to where it is stored."""

    exchange: Exchange
    position: int  # of its capture on the tape
    capture: StoredExchange
    dialect: Dialect | None = None
    replies: Sequence[Reply] = ()

    @property
    def choices(self) -> list[ChoiceBuilder]:
        """One for each of the exchange's choices."""
        return [reply.choices[index] for reply in self.replies for index in sorted(reply.choices)]


def interpret(file: str, tape: StoredFile) -> Iterator[LocatedExchange]:
    number = 0
    for position, capture in enumerate(tape.exchanges):
        blank = _blank(file, tape.container, capture)
        dialect = None if capture.summary else dialects.recognise(capture.response.events)
        if dialect is None:
            yield LocatedExchange(_other(blank._replace(number=number), capture), position, capture)
            number += 1
            continue
        replies = dialects.assemble(dialect, capture.response)
        # Responses that run together in a bare file were separate exchanges. In one HTTP body, they are one.
        for group in [[reply] for reply in replies] if tape.container == bare.NAME else [replies]:
            stored = [*capture.problems, *capture.response.problems] if group[-1] is replies[-1] else []
            yield LocatedExchange(
                _completion(blank, number, dialect, capture, group, stored), position, capture, dialect, group
            )
            number += 1


def _blank(file: str, container: str, capture: StoredExchange) -> Exchange:
    model = prompts.requested_model(capture.request, capture.url)
    return Exchange(
        file=file,
        container=container,
        test_id=capture.test_id,
        method=capture.method,
        url=capture.url,
        status=capture.status,
        request=capture.request,
        model=model,
        requested_model=model,
    )


def _completion(
    blank: Exchange,
    number: int,
    dialect: Dialect,
    capture: StoredExchange,
    replies: list[Reply],
    problems: list[Problem],
) -> Exchange:
    frames, last = capture.response, replies[-1]
    count = last.events.stop - replies[0].events.start
    # In some dialects a chunk looks like a whole response, and then only the framing tells a stream of one chunk.
    is_only_event = isinstance(frames.value, list) and len(frames.value) == 1
    streamed = is_only_event or count > len(replies) or any(reply.chunked for reply in replies)
    error = capture.error or next((reply.error for reply in replies if reply.error), None) or _http_error(capture)
    for reply in replies:
        problems += reply.problems
        if streamed and not reply.complete and not error:
            problems.append(Problem("cut-short", f"the stream is cut short: it stops after event {reply.events.stop}"))
    drafts = [(index, reply.choices[index]) for reply in replies for index in sorted(reply.choices)]
    if len(replies) > 1:
        drafts = [(index, draft) for index, (_, draft) in enumerate(drafts)]
        if streamed:
            problems.append(Problem("run-together", f"the body holds {len(replies)} responses, shown as choices"))
    if error and streamed and drafts:
        problems.append(Problem("api-error", f"an error interrupts the stream, which stops after event {count}"))
    return blank._replace(
        number=number,
        dialect=dialect.NAME,
        kind="completion" if drafts or not error else "error",
        model=last.model or blank.model,
        streamed=streamed,
        chunks=count if streamed else None,
        choices=tuple(draft.finished(index) for index, draft in drafts),
        usage=last.usage,
        timings=last.timings,
        error=error and error._replace(status=error.status or _failing_status(capture)),
        problems=_capped(problems),
    )


def _other(blank: Exchange, capture: StoredExchange) -> Exchange:
    frames, events = capture.response, capture.response.events
    problems = [*capture.problems, *frames.problems]
    reported = (
        failures.describe(event) if number in frames.failures else failures.find(event)
        for number, event in enumerate(events)
        if isinstance(event, dict) or number in frames.failures
    )
    error = capture.error or _http_error(capture)
    summary = capture.summary or (
        None if error else summaries.summarise(capture.method, capture.url, capture.request, frames.value)
    )
    if not summary:
        error = error or next(filter(None, reported), None)
    if not summary and not error:
        summary = _unknown(capture)
        if frames.is_stream or (capture.method == "POST" and _GENERATION_URL.search(capture.url or "")):
            problems.append(Problem("unknown-dialect", f"no reply could be read: {summary.headline}"))
    model = lookup(frames.value, "model")
    return blank._replace(
        kind=summary.kind if summary else "error",
        model=model if model and isinstance(model, str) else blank.model,
        streamed=frames.is_stream,
        chunks=len(events) if frames.is_stream else None,
        usage=summaries.usage(frames.value),
        summary=summary,
        error=error,
        problems=_capped(problems),
    )


def _unknown(capture: StoredExchange) -> Summary:
    frames = capture.response
    if frames.value in (None, []):
        headline = "the stream has no events" if frames.is_stream else "the response has no body"
    elif frames.framing == "binary":
        return Summary("unknown", f"unknown body: {len(frames.value):,} characters of binary data", value=frames.value)
    else:
        headline = f"unknown {'stream' if frames.is_stream else 'body'}: not an LLM API that reccli knows"
    return Summary("unknown", headline, value=frames.value)


def _failing_status(capture: StoredExchange) -> int | None:
    return capture.status if capture.status and capture.status >= 400 else None


def _http_error(capture: StoredExchange) -> Failure | None:
    status = _failing_status(capture)
    body = None if capture.response.framing == "binary" else capture.response.value
    return failures.describe(body, status) if status else None


def _capped(problems: list[Problem]) -> tuple[Problem, ...]:
    if len(problems) <= _MOST_PROBLEMS + 1:
        return tuple(problems)
    rest = Problem(problems[-2].code, f"and {len(problems) - _MOST_PROBLEMS - 1:,} more such problems")
    return (*problems[:_MOST_PROBLEMS], rest, problems[-1])
