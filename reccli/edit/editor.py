"""Let the user change a text in their editor, as git does for a commit message."""

import codecs
import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reccli import signals
from reccli.errors import ReccliError
from reccli.output.run import Run


@contextmanager
def drafting(run: Run, text: str) -> Iterator[str]:
    """Open a text in the user's editor, and yield the edited text.

    The draft's file is deleted only if the block saves the text without an error.
    """
    command = _command()
    # Editors end a file with a line break, so one is lent here and taken back below.
    lent = "" if text.endswith("\n") else "\n"
    handle, name = tempfile.mkstemp(".md", "reccli-reply-")
    with open(handle, "wb") as file:
        file.write((text + lent).encode("utf-8", "surrogatepass"))
    draft = Path(name)
    _run_editor(command, draft)
    edited = _read_back(draft, like=text).removesuffix(lent)
    is_saved = False
    try:
        yield edited
        is_saved = not run.status
    finally:
        if is_saved:
            draft.unlink()
        else:
            run.note(f"your text is kept in {draft}")


def _command() -> str:
    if command := os.environ.get("VISUAL") or os.environ.get("EDITOR"):
        return command
    if not os.isatty(0):
        raise ReccliError("no editor is set", "Set $VISUAL or $EDITOR, or pass --text.")
    return "notepad" if os.name == "nt" else "vi"


def _run_editor(command: str, draft: Path) -> None:
    quoted = subprocess.list2cmdline([draft]) if os.name == "nt" else shlex.quote(str(draft))
    with signals.handled({signal.SIGINT: signals.ignore}):  # Ctrl-C is the editor's
        status = subprocess.run(f"{command} {quoted}", shell=True, check=False).returncode
    if status:
        draft.unlink()
        raise ReccliError(f"the editor `{command}` exited with status {status}", "Nothing was changed.")


def _read_back(draft: Path, like: str) -> str:
    """Return the draft's text, without any byte order mark or CRLF that the editor added."""
    data = draft.read_bytes()
    if not like.startswith("\ufeff"):
        data = data.removeprefix(codecs.BOM_UTF8)
    if "\r" not in like:
        data = data.replace(b"\r\n", b"\n")
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        raise ReccliError("the edited text is not UTF-8", f"It is kept in {draft}.") from None
