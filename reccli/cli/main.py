"""The entry point of `reccli`, and the one place where an exception becomes a message and an exit status."""

import gc
import os
import signal
import sys
from contextlib import suppress

from reccli import limits, signals
from reccli.errors import ReccliError

TROUBLE = 2


def main() -> None:
    gc.set_threshold(1_000_000, 50, 50)  # a recording is many small objects in no cycle; collecting only rescans them
    sys.setrecursionlimit(8 * limits.NESTING)
    from reccli.cli import app
    from reccli.output import streams

    signals.install(dict.fromkeys(signals.ENDING, signals.interrupt))
    try:
        streams.prepare()
        app.build(sys.argv[1:])(prog_name="reccli", windows_expand_args=False)
    except (BrokenPipeError, streams.ReaderLeft) as left:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        sys.exit(left.args[0] if isinstance(left, streams.ReaderLeft) else 0)
    except (KeyboardInterrupt, streams.Interrupted) as interrupt:
        with suppress(OSError):  # after a hang-up, there is no terminal to tell
            streams.tell("interrupted")
        sys.exit(128 + next(iter(interrupt.args), signal.SIGINT))  # as shells tell a signal
    except Exception as error:
        if os.environ.get("RECCLI_DEBUG"):
            raise
        streams.tell(_describe(error), "error")
        sys.exit(TROUBLE)
    finally:
        gc.freeze()  # or all that was imported is collected on the way out


def _describe(error: Exception) -> str:
    from concurrent.futures import BrokenExecutor

    if isinstance(error, ReccliError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, BrokenExecutor):
        return "a worker process was killed, perhaps for lack of memory"
    return f"a bug in reccli: {error!r}. Run again with RECCLI_DEBUG=1 for a traceback to report."
