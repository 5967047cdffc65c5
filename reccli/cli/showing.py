"""`show`'s views of whole conversations, and of requests alone."""

from collections.abc import Sequence
from functools import partial

from reccli.cli import policies
from reccli.cli.run import Run
from reccli.errors import ReccliError
from reccli.evidence import owners
from reccli.evidence.project import Project
from reccli.files import load
from reccli.model.node_ids import NodeId
from reccli.ops import transcript
from reccli.ops.requests import scrub
from reccli.recording import turns
from reccli.recording.conversations import Conversation
from reccli.recording.reading import Recording
from reccli.render import curl, words
from reccli.render import transcript as view
from reccli.wire import json_text


def files_of_test(run: Run, paths: Sequence[str] | None, test_id: str) -> list[str]:
    """An id without parameters takes in all of them."""
    project, wanted = Project.of(paths), NodeId.parse(test_id)
    files = []
    for found in run.each(paths, owners.candidate):
        if owners.belongs_to(found, wanted, project):
            files.append(found.path)
    if not files:
        raise ReccliError(f"no recording belongs to {test_id}", "Give the id as pytest does; `reccli ls` lists them.")
    return files


def transcripts(run: Run, paths: Sequence[str], *, full: bool) -> None:
    for number, files in enumerate(run.each_conversation(paths, _files)):
        recordings = [load.load(file) for file in files]
        found = turns.of(Conversation(recordings, frozenset(files)))
        first, screen = recordings[0], run.screen()
        if number:
            screen.line()
        steps = transcript.steps(found, in_order=not first.container.keeps_turns_apart)
        view.show(screen, first.test_id or first.file, steps, full=full)
        for turn in found:
            for problem in turn.exchange.problems:
                run.warn(turn.recording.file, problem.message)


def _files(conversation: Conversation) -> list[str]:
    return [recording.file for recording in conversation.recordings]


def requests(run: Run, paths: Sequence[str], number: int | None, *, as_curl: bool) -> None:
    for texts in run.each(paths, partial(_requests, number, as_curl)):
        for text in texts:
            if run.is_terminal:
                text = words.safe(text)
            run.write(text.encode("utf-8", "backslashreplace") + b"\n")


def _requests(number: int | None, as_curl: bool, recording: Recording) -> list[str]:
    exchanges = [located.exchange for located in recording.pick(number)]
    if as_curl:
        policy = policies.secrets((), recording.file)
        return [curl.command(scrub.resendable(policy, exchange)) for exchange in exchanges]
    bodies = [exchange.request.body for exchange in exchanges if exchange.request.body is not None]
    if not bodies:
        raise ReccliError("no request body is recorded", file=recording.file)
    return [body if isinstance(body, str) else json_text.readable(body, indent=2) for body in bodies]
