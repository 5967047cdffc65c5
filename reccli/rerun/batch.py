"""Carries out `rerun`: finds the recorded model calls, sends those that have no result, and stores each answer."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

from reccli import signals
from reccli.errors import ReccliError
from reccli.live import send_list
from reccli.live.responses import NoResultError
from reccli.model.origin import Setup
from reccli.project.settings import SettingsFinder
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording
from reccli.rerun import calls, result_folder, results
from reccli.rerun.answers import Answer
from reccli.rerun.calls import Call
from reccli.rerun.progress import Row, Status
from reccli.rerun.result_folder import ResultFolder
from reccli.rerun.results import Results
from reccli.rerun.sender import Attempt, Sender, SendOptions
from reccli.secrets import scrubber


def read_key(variable: str | None) -> str:
    """Return the key in the variable that the user named. No other variable is looked at."""
    if variable is None:
        return ""
    key = os.environ.get(variable, "").strip()
    if not key:  # the message leaves the name out, since the user may have given the key itself
        raise ReccliError("the variable that --key-env names is not set", "Give the variable's name, not the key.")
    if not (key.isascii() and key.isprintable()):
        raise ReccliError("the key has a character that no header can hold", "Check the variable that --key-env names.")
    return key


class Batch:
    """One run. Making it checks the output folder and reads all files, and sends nothing.

    A run that will send gives an exit stack as `until`, and has the folder to itself until that is closed.
    """

    def __init__(
        self, workspace: Workspace, setup: Setup, output: str, limit: int | None, until: ExitStack | None
    ) -> None:
        self._reporter = workspace.reporter
        self._setup = setup
        self._folder = ResultFolder(output)
        self._folder.check_apart_from(workspace.paths)
        by_file = {
            found[0].file: found for found in workspace.each(partial(_list_calls, setup, workspace.settings)) if found
        }
        self._folder.check_apart_from(by_file)
        names = result_folder.name_sources(list(by_file), workspace.paths)
        self._calls = {names[file]: found for file, found in by_file.items()}
        if until is not None and any(call.question for found in by_file.values() for call in found):
            until.enter_context(self._folder.claim())  # before reading it, or another run could fill it meanwhile

        stored = {name: results.read_stored(setup, recording) for name, recording in self._folder.load_all()}
        self._results = Results(setup, self._calls, stored)
        self._folder.check_free(self._results.files, stored)
        sample = self._results.take_sample(limit)
        self.to_send = [question for question in sample if question.digest not in self._results.answers]
        self._wanted = {question.digest for question in self.to_send}
        listed = send_list.update(send_list.read(output).entries, self._list_entries(), [q.digest for q in sample])
        self._send_list = send_list.SendList(listed, setup.model)
        self._failures: dict[str, NoResultError] = {}
        self._has_sent = False

    def _list_entries(self) -> list[send_list.Entry]:
        """Return an entry for each call that can be sent, under the name that its result will give it."""
        entries = []
        for source, its_calls in self._calls.items():
            for call in its_calls:
                file, number = (call.origin.file, call.origin.exchange) if call.origin else (source, call.number)
                if call.question:
                    entries.append(send_list.Entry(file, number, call.question.digest))
        return entries

    def send(self, options: SendOptions) -> NoResultError | None:
        """Send what is missing, and store each answer as it comes. Return the reason if the run stopped early."""
        self._has_sent = True
        if self._results.questions:  # first, so that a run which gets no answer still shows what is missing
            self._folder.write(send_list.NAME, send_list.dump(self._send_list))
        self._write(list(self._results.answers))  # a new recording may repeat a request that has its answer
        sender = Sender(self._setup.server, options)
        asked = self._store_each(sender.ask(self.to_send))
        for _ in self._reporter.track(asked, len(self.to_send), "sending", "requests"):
            pass
        return sender.stopped_by

    def _store_each(self, batches: Iterator[list[Attempt]]) -> Iterator[Attempt]:
        for batch in batches:
            for question, answer in batch:
                if isinstance(answer, Answer):
                    self._results.answers[question.digest] = answer
                else:
                    self._failures[question.digest] = answer
            self._write([question.digest for question, answer in batch if isinstance(answer, Answer)])
            yield from batch

    def _write(self, digests: list[str]) -> None:
        with signals.held_back():
            for name in sorted(self._results.find_files(digests)):
                self._folder.write(name, self._results.dump(name))

    def list_rows(self) -> list[Row]:
        """Return how each recorded exchange stands."""
        rows, seen = [], set[str]()
        for source, its_calls in self._calls.items():
            for call in its_calls:
                if call.question is None:
                    rows.append(Row(call, Status.PASSED_OVER, call.passed_over))
                    continue
                digest = call.question.digest
                answer, failure = self._results.answers.get(digest), self._failures.get(digest)
                status = self._find_status(digest, is_repeat=digest in seen)
                output = self._folder.locate(results.name_result(source))
                rows.append(Row(call, status, failure.explanation if failure else None, answer, output))
                seen.add(digest)
        return rows

    def _find_status(self, digest: str, *, is_repeat: bool) -> Status:
        has_answer = digest in self._results.answers
        if digest not in self._wanted:
            return Status.STORED if has_answer else Status.NOT_SAMPLED
        if self._has_sent and not has_answer:
            return Status.MISSING
        if is_repeat:
            return Status.REPEAT
        return Status.SENT if has_answer else Status.TO_SEND


def _list_calls(setup: Setup, settings: SettingsFinder, recording: Recording) -> list[Call]:
    return calls.list_calls(setup, scrubber.make_scrubber(settings.for_file(recording.file)), recording)
