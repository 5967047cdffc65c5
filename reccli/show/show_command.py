"""The `show` command, which prints a conversation and its reassembled reply."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from reccli.errors import ReccliError
from reccli.model import Exchange
from reccli.output import options, words
from reccli.output.json_lines import encode_rows
from reccli.output.run import Run, running
from reccli.project.workspace import Workspace
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.show import json_view

EXAMPLES = (
    "reccli show recording.json",
    "reccli show 3f2a9c --tokens",
    "reccli show --test tests/test_agent.py::test_weather",
    "reccli show cassette.yaml --exchange 1 --text",
    "curl -si $URL -d @request.json | reccli show -",
)


def command(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="PATH", help="Files, folders or hash prefixes; - reads standard input.", show_default=False),
    ] = None,
    test: Annotated[
        str | None,
        Option("--test", "-t", metavar="TEST", help="The conversation of a test: its id, or a part of that."),
    ] = None,
    trace: options.Traces = None,
    transcript: Annotated[bool, Option("--transcript", help="Each test's turns as one conversation.")] = False,
    full: Annotated[bool, Option("--full", help="Shorten nothing, and leave nothing out.")] = False,
    tokens: Annotated[bool, Option("--tokens", help="A table of tokens, logprobs and alternatives.")] = False,
    chunks: Annotated[bool, Option("--chunks", help="One line per chunk.")] = False,
    text: Annotated[bool, Option("--text", help="The exact reply and nothing else.")] = False,
    request: Annotated[bool, Option("--request", help="The request's body and nothing else.")] = False,
    curl: Annotated[bool, Option("--curl", help="A command that sends it again, without credentials.")] = False,
    as_json: options.AsJson = False,
    html: options.Html = None,
    exchange: options.ExchangeNumber = None,
    color: options.Color = "auto",
    no_pager: options.NoPager = False,
) -> None:
    """Show the conversation and the reassembled reply, with logprobs."""
    for_programs = {"text": text, "json": as_json, "html": html, "request": request, "curl": curl}
    options.at_most_one(tokens=tokens or chunks, transcript=transcript, **for_programs)
    options.at_most_one(transcript=transcript, exchange=exchange is not None)
    options.only_with("--test", test, trace=trace)
    with running(color, paged=not (no_pager or any(for_programs.values())), full=full, only_prints=True) as run:
        if test or transcript or request or curl:  # showing one file needs none of these imports
            from reccli.show import conversations
            from reccli.show.loading import find_files_of_test
        if test:
            paths = find_files_of_test(Workspace(paths, run), test)
            transcript = exchange is None and not (tokens or chunks or any(for_programs.values()))
        if not paths:
            raise ReccliError("there is nothing to show", "Give a PATH, or --test TEST.")
        workspace = Workspace(paths, run)
        if transcript:
            conversations.print_transcripts(
                run, workspace, full=full, only_live=bool(test) and not full, traces=trace or ()
            )
            return
        if request:
            conversations.print_request_bodies(run, workspace, exchange)
            return
        if curl:
            conversations.print_curl_commands(run, workspace, exchange)
            return
        if as_json:
            for lines, warnings in workspace.each(partial(_as_json, exchange)):
                run.write_json(lines)
                _warn(run, warnings)
            return
        if html:
            _write_page(run, workspace, exchange, html, full=full)
            return
        shown = 0
        for recording in workspace.each(partial(_having, exchange), parallel=False):
            for located in recording.pick(exchange):
                if text:
                    shown = _print_text(run, located.exchange, shown)
                else:
                    _print(run, recording, located, first=not shown, full=full, tokens=tokens, chunks=chunks)
                    shown += 1
            _warn(run, _warnings(recording, exchange, errors=text))
        if not shown and not run.status:
            run.note("nothing to show")


def _write_page(run: Run, workspace: Workspace, number: int | None, file: str, *, full: bool) -> None:
    from reccli.output.html import exchanges, page
    from reccli.show import offer

    found = []
    for recording in workspace.each(partial(_having, number), parallel=False):
        for located in recording.pick(number):
            title = words.label(recording.file, located.exchange.number, len(recording.located))
            found.append(exchanges.exchange(located.exchange, title, offer.list_sections(located) if full else ()))
        _warn(run, _warnings(recording, number, errors=False))
    if found:
        run.save_page(file, page.build(" ".join(workspace.paths), found))


def _having(exchange: int | None, recording: Recording) -> Recording:
    recording.pick(exchange)
    return recording


def _as_json(exchange: int | None, recording: Recording) -> tuple[bytes, list[tuple[str, str]]]:
    shown = (json_view.exchange(located.exchange) for located in recording.pick(exchange))
    return encode_rows(shown), _warnings(recording, exchange, errors=False)


def _warnings(recording: Recording, number: int | None, *, errors: bool) -> list[tuple[str, str]]:
    """Return the place and the message of each warning.

    With `errors`, a failed call's message is included, for a view that does not show it.
    """
    if not recording.located:
        return [(recording.file, "it holds no exchanges")]
    found = []
    for located in recording.pick(number):
        exchange = located.exchange
        place = words.label(exchange.file, exchange.number, len(recording.located))
        found += [(place, problem.message) for problem in exchange.problems]
        if exchange.error and errors:
            found.append((place, f"the call failed: {exchange.error}"))
        elif exchange.error and not exchange.choices and recording.is_named:
            found.append((place, "the recorded call failed"))
    return found


def _warn(run: Run, warnings: list[tuple[str, str]]) -> None:
    for place, message in warnings:
        run.warn(f"{place}: {message}")


def _print_text(run: Run, exchange: Exchange, printed: int) -> int:
    """Print each choice's text, and return how many texts have been printed so far.

    A pipe gets the exact bytes with a line break between replies, and a terminal gets them escaped.
    """
    for choice in exchange.choices:
        if run.is_terminal:
            run.write(words.safe(choice.text).removesuffix("\n").encode() + b"\n")
        else:
            gap = b"\n" if printed else b""
            run.write(gap + choice.text.encode("utf-8", "backslashreplace"))
        printed += 1
    return printed


def _print(
    run: Run, recording: Recording, located: LocatedExchange, *, first: bool, full: bool, tokens: bool, chunks: bool
) -> None:
    from reccli.show import exchange_view as view

    screen, exchange = run.screen(), located.exchange
    if not first:
        screen.line()
    title = words.label(exchange.file, exchange.number, len(recording.located))
    view.show(screen, located, title, full=full, tokens=tokens, chunks=chunks)
