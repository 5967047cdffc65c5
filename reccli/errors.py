"""The errors that a user can act on. Each names its cause, and where known the file, the line and the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager

from reccli import limits

MEND_THE_LINE = "Mend that line, or restore the file from version control."


class ReccliError(Exception):
    def __init__(self, cause: str, hint: str = "", *, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.hint = hint
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return (f"{place}: " if place else "") + self.explanation

    @property
    def explanation(self) -> str:
        if self.hint:
            return f"{self.cause}. {self.hint}"
        return self.cause


class NotARecording(ReccliError):
    """The file is not a recording. That is an error if the user named the file, and is passed over in a folder."""


class Unread(NotARecording):
    """The file looks like a recording, but reccli cannot read its format.

    Such a file is never called clean or unchanged.
    """

    text = ""  # to search for secrets
    is_unchanged = False  # both sides of a comparison have these very bytes


class Damaged(ReccliError):
    """The file was meant to be a recording, but is broken. This is always reported."""


class OverLimit(ReccliError):
    def __init__(self, cause: str, *, line: int | None = None) -> None:
        super().__init__(cause, "Real recordings stay far below it; check what wrote this file.", line=line)


class Refused(ReccliError):
    """A change cannot be made safely, so nothing was written."""


class ReadOnly(Refused):
    """The file is in a format that reccli reads but never writes."""


class EmptyRun(ReccliError):
    """A run of the tests opened no recording and sent no request, so it proves nothing."""


def too_deep(line: int | None = None, limit: int = limits.NESTING) -> OverLimit:
    return OverLimit(f"nested deeper than the limit of {limit:,} levels", line=line)


def os_cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


@contextmanager
def about(file: str) -> Iterator[None]:
    """Turn whatever goes wrong with one file into an error that names it."""
    try:
        yield
    except ReccliError as error:
        error.file = error.file or file
        raise
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ReccliError(os_cause(error), file=file) from error
    except MemoryError:
        raise ReccliError("too large for the memory limit of this process", file=file) from None
    except RecursionError:
        deep = too_deep()
        deep.file = file
        raise deep from None
