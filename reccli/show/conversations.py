"""Prints `show`'s views of whole conversations, and of requests alone."""

from collections.abc import Callable, Sequence
from functools import partial

from reccli.errors import ReccliError
from reccli.output import words
from reccli.output.run import Run
from reccli.plurals import counted
from reccli.project.workspace import Workspace
from reccli.recording import turns
from reccli.recording.reading import Recording
from reccli.show import loading, transcript
from reccli.show import transcript_view as view
from reccli.wire import json_text


def print_transcripts(run: Run, workspace: Workspace, *, full: bool, only_live: bool, traces: Sequence[str]) -> None:
    was_opened = _read_opened(workspace, traces)
    for number, conversation in enumerate(loading.load_conversations(workspace)):
        screen = run.screen()
        if number:
            screen.line()
        first = conversation.recordings[0]
        all_turns = turns.list_turns(conversation)
        dead = transcript.find_dead_twins(all_turns, was_opened) if only_live else []
        all_turns = [turn for turn in all_turns if turn not in dead]
        steps = transcript.steps(all_turns, in_order=len(conversation.recordings) == 1)
        view.show(screen, first.test_id or first.file, steps, full=full)
        if dead:
            run.note(f"left out {counted(len(dead), 'older recording')} that replay does not read; --full shows all")
        for turn in all_turns:
            for problem in turn.exchange.problems:
                run.warn(f"{turn.recording.file}: {problem.message}")


def _read_opened(workspace: Workspace, traces: Sequence[str]) -> Callable[[str], bool]:
    if not traces:
        return lambda _: False
    from reccli.evidence.runs import read_traces  # slow to import

    return read_traces(workspace, traces).opened


def print_curl_commands(run: Run, workspace: Workspace, number: int | None) -> None:
    from reccli.show import curl  # it brings the search for secrets, which is slow to import

    for request in curl.find_resendable_requests(workspace, number):
        _print_text(run, curl.command(request))


def print_request_bodies(run: Run, workspace: Workspace, number: int | None) -> None:
    for texts in workspace.each(partial(_request_bodies, number)):
        for text in texts:
            _print_text(run, text)


def _request_bodies(number: int | None, recording: Recording) -> list[str]:
    texts = []
    for located in recording.pick(number):
        body = located.exchange.request.body
        if body is not None:
            texts.append(body if isinstance(body, str) else json_text.readable(body, indent=2))
    if not texts:
        raise ReccliError("no request body is recorded", file=recording.file)
    return texts


def _print_text(run: Run, text: str) -> None:
    if run.is_terminal:
        text = words.safe(text)
    run.write(text.encode("utf-8", "backslashreplace") + b"\n")
