"""Sends questions to a server, several at a time, and tries each again while its trouble may pass."""

import queue
import random
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

from reccli.live import client
from reccli.live.client import Client, ConnectionBrokenError, UnreachableError
from reccli.live.responses import FatalError, NoResultError, RetryableError, WrongServerError
from reccli.rerun import answers
from reccli.rerun.answers import Answer, NotFollowedError
from reccli.rerun.calls import Question

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30
_LONGEST_RETRY_AFTER = 300
_MOST_DISOBEYED = 3  # one odd reply should not keep the others from being scored


@dataclass(frozen=True)
class SendOptions:
    key: str = field(default="", repr=False)
    jobs: int = 1
    timeout: float = 300
    retries: int = 0


class Attempt(NamedTuple):
    question: Question
    answer: Answer | NoResultError


class Sender:
    def __init__(self, server: str, options: SendOptions) -> None:
        self._server = server
        self._options = options
        self._tls = client.make_tls_context(server)
        self._stopping = threading.Event()
        self._quiet_until = 0.0  # a Retry-After holds for every job
        self._has_results = False
        self._disobeyed = 0
        self.stopped_by: NoResultError | None = None

    def ask(self, questions: Sequence[Question]) -> Iterator[list[Attempt]]:
        """Yield what has come of the questions since the last time. After a stop, those under way are still awaited."""
        waiting: queue.SimpleQueue[Question | None] = queue.SimpleQueue()
        done: queue.SimpleQueue[Attempt | BaseException | None] = queue.SimpleQueue()
        jobs = min(self._options.jobs, len(questions))
        for question in [*questions, *[None] * jobs]:
            waiting.put(question)
        for _ in range(jobs):  # daemons, so that Ctrl-C does not wait for a server that stalls
            threading.Thread(target=self._work, args=(waiting, done), daemon=True).start()
        try:
            while jobs:
                arrived = [done.get(), *(done.get() for _ in range(done.qsize()))]
                jobs -= arrived.count(None)
                yield [each for each in arrived if isinstance(each, Attempt)]
                for each in arrived:
                    if isinstance(each, BaseException):
                        raise each
        finally:
            self._stopping.set()

    def _work(
        self, waiting: queue.SimpleQueue[Question | None], done: queue.SimpleQueue[Attempt | BaseException | None]
    ) -> None:
        try:
            with closing(Client(self._server, self._tls, self._options.timeout)) as connection:
                while (question := waiting.get()) and self._pause(0):
                    done.put(Attempt(question, self._ask_patiently(connection, question)))
        except UnreachableError as error:
            self.stopped_by = FatalError(error.cause, error.hint)
        except Exception as error:  # the main thread reports it
            done.put(error)
        finally:
            done.put(None)

    def _ask_patiently(self, connection: Client, question: Question) -> Answer | NoResultError:
        tries = 0
        while True:
            tries += 1
            try:
                answer = self._ask_once(connection, question)
            except (NoResultError, ConnectionBrokenError) as trouble:
                may_pass = (
                    isinstance(trouble, RetryableError | ConnectionBrokenError) and tries <= self._options.retries
                )
                if not may_pass or not self._pause(_back_off(tries)):
                    return self._give_up(question, trouble)
            else:
                self._has_results = True
                return answer

    def _ask_once(self, connection: Client, question: Question) -> Answer:
        key, request = self._options.key, question.request
        if key:
            request = request._replace(headers={**request.headers, **question.api.authorize(key)})
        start = time.monotonic()
        response = connection.send(request)
        seconds = time.monotonic() - start
        if response.status >= 400 and (wait := client.read_retry_after(response)):
            if wait > _LONGEST_RETRY_AFTER:
                raise FatalError(f"the server asks for a wait of {wait:,.0f} s", "Run the command again after that.")
            self._quiet_until = max(self._quiet_until, time.monotonic() + wait)
        return answers.judge(question, response, seconds, key)

    def _pause(self, seconds: float) -> bool:
        """Wait at least some time, and as long as the server asked. Return False if the run stops meanwhile."""
        end = time.monotonic() + seconds
        while (left := max(end, self._quiet_until) - time.monotonic()) > 0:
            if self._stopping.wait(left):
                return False
        return not self._stopping.is_set()

    def _give_up(self, question: Question, trouble: NoResultError | ConnectionBrokenError) -> NoResultError:
        failure = NoResultError(
            question.scrubber.with_keys([self._options.key]).clean_text(trouble.cause), trouble.hint
        )
        if self._is_hopeless(trouble) and not self._stopping.is_set():
            self.stopped_by = failure
            self._stopping.set()
        return failure

    def _is_hopeless(self, trouble: NoResultError | ConnectionBrokenError) -> bool:
        if isinstance(trouble, FatalError | UnreachableError):
            return True
        if isinstance(trouble, NotFollowedError):
            self._disobeyed += 1
            return not self._has_results and self._disobeyed >= _MOST_DISOBEYED
        return isinstance(trouble, WrongServerError) and not self._has_results


def _back_off(tries: int) -> float:
    """Return a pause that doubles with each try. It varies a little, so that the jobs do not come back together."""
    return min(_FIRST_PAUSE * 2.0 ** min(tries - 1, 10), _LONGEST_PAUSE) * random.uniform(0.75, 1)
