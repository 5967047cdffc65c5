"""Maps a function over many items, in several processes if there are enough items for that to pay."""

import math
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from reccli import limits, signals

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_IN_A_BATCH = 64
_BATCHES_PER_WORKER = 32  # at least, so that the workers finish at nearly the same time
_BATCHES_AHEAD = 16  # for each worker, so that neither a large file nor a busy parent leaves the others idle
_MOST_WORKERS = 8
_BYTES_WORTH_FORKS = 2 * limits.MIB
_FEWEST_FILES_WORTH_FORKS = 8

ITEMS_WORTH_WORKERS = 400

# Set once in each worker, so that the settings that the work caches last from batch to batch.
_work: Callable[[Any], Any]
_items: Sequence[Any]


def map_in_order(work: Callable[[Item], Result], items: Sequence[Item], files: Sequence[str]) -> Iterator[Result]:
    """Yield what `work` returns for each item, in order. `work`, the items and the results must survive pickling.

    Even a few items are worth forks if the `files` that the work reads are large.
    """
    if len(items) >= ITEMS_WORTH_WORKERS:
        return _in_workers(work, items)
    if len(files) >= _FEWEST_FILES_WORTH_FORKS and _add_sizes(files) >= _BYTES_WORTH_FORKS:
        return map_in_forks(work, items)
    return map(work, items)


def _add_sizes(files: Sequence[str]) -> int:
    total = 0
    for file in files:
        with suppress(OSError):
            total += os.path.getsize(file)
    return total


def map_in_forks(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield what `work` returns for each item of a long job. It is not pickled, so without forks it runs here."""
    return _in_workers(work, items) if _can_fork() else map(work, items)


def _can_fork() -> bool:
    """A fork starts far sooner than a new process, but would inherit any lock that another thread holds."""
    return sys.platform == "linux" and threading.active_count() == 1


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _in_workers(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    workers = min(_MOST_WORKERS, _cores(), len(items))
    if workers < 2:
        yield from map(work, items)
        return
    import multiprocessing
    from concurrent.futures import Future, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if _can_fork() else "spawn")
    size = min(_MOST_IN_A_BATCH, math.ceil(len(items) / (workers * _BATCHES_PER_WORKER)))
    running: deque[Future[list[Result]]] = deque()
    with ProcessPoolExecutor(workers, context, _start_worker, (work, items, sys.getrecursionlimit())) as pool:
        for start in range(0, len(items), size):
            running.append(pool.submit(_run_batch, slice(start, start + size)))
            if len(running) > _BATCHES_AHEAD * workers:  # a slow reader must not make results pile up
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()


def _run_batch(batch: slice) -> list[Any]:
    return [_work(item) for item in _items[batch]]


def _start_worker(work: Callable[[Any], Any], items: Sequence[Any], recursion_limit: int) -> None:
    import multiprocessing

    global _work, _items
    _work, _items = work, items

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    sys.setrecursionlimit(recursion_limit)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signals.install(dict.fromkeys(signals.ENDING, signal.SIG_DFL))
    threading.Thread(target=leave_with_parent, daemon=True).start()
