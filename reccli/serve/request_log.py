"""Prints a line for each request that `serve` gets, from a thread, so that a slow reader holds up no client."""

import sys
import threading
from collections import deque

from reccli.output.run import Run
from reccli.serve import view
from reccli.serve.outcomes import Handled

_MOST_WAITING = 10_000
_SECONDS_BETWEEN_LOOKS = 0.02
_SECONDS_TO_FINISH = 5


class RequestLog:
    def __init__(self, run: Run, *, as_json: bool) -> None:
        self._run = run
        self._as_json = as_json
        self._waiting: deque[Handled] = deque()
        self._warnings: deque[str] = deque(maxlen=_MOST_WAITING)
        self._left_out = 0
        self._is_over = threading.Event()
        self._thread = threading.Thread(target=self._keep_printing, daemon=True)

    def hear(self, handled: Handled) -> None:
        if len(self._waiting) < _MOST_WAITING:
            self._waiting.append(handled)
        else:
            self._left_out += 1

    def warn(self, message: str) -> None:
        self._warnings.append(message)

    def explain(self, handled: Handled) -> str:
        return view.explain_miss(handled)

    def start(self) -> None:
        self._thread.start()

    def finish(self) -> None:
        """Print what is still waiting."""
        self._is_over.set()
        if self._thread.is_alive():
            self._thread.join(_SECONDS_TO_FINISH)
        if self._left_out:
            self._run.warn(f"{self._left_out:,} lines were left out, since nothing read them in time")

    def _keep_printing(self) -> None:
        while not self._is_over.wait(_SECONDS_BETWEEN_LOOKS):
            self._print()
        self._print()

    def _print(self) -> None:
        while self._warnings:
            self._run.warn(self._warnings.popleft())
        batch = [self._waiting.popleft() for _ in range(len(self._waiting))]
        if self._as_json:
            self._run.write_json(map(view.as_json, batch))
            sys.stdout.flush()
            for handled in batch:
                if handled.redacted:
                    self._run.warn(f"{handled.file} #{handled.position}: {view.describe_redaction(handled)}")
            return
        screen = self._run.screen_for_notes()
        for handled in batch:
            view.request(screen, handled)
        sys.stderr.flush()
