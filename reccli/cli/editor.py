"""Let the user change a text in their editor, as git does for a commit message."""

import os
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

from reccli import signals
from reccli.errors import ReccliError


def edit(text: str) -> tuple[str, Path]:
    """The new text, and the file that has it. Remove the file once the text is safe elsewhere."""
    command = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not command and not os.isatty(0):
        raise ReccliError("no editor is set", "Set $VISUAL or $EDITOR, or pass --text.")
    command = command or ("notepad" if os.name == "nt" else "vi")
    handle, name = tempfile.mkstemp(".md", "reccli-reply-")
    path = Path(name)
    # Editors end a file with a line break, so one is lent here and taken back below.
    lent = b"\n"
    if text.endswith("\n"):
        lent = b""
    before = text.encode("utf-8", "surrogatepass") + lent
    with open(handle, "wb") as file:
        file.write(before)
    if os.name == "nt":
        quoted = subprocess.list2cmdline([name])
    else:
        quoted = shlex.quote(name)
    with signals.handled({signal.SIGINT: signals.ignore}):  # Ctrl-C is the editor's
        status = subprocess.run(f"{command} {quoted}", shell=True, check=False).returncode
    if status:
        path.unlink()
        raise ReccliError(f"the editor `{command}` exited with status {status}", "Nothing was changed.")
    after = path.read_bytes().removeprefix(b"\xef\xbb\xbf" if not text.startswith("\ufeff") else b"")
    if b"\r" in before:
        after = after
    else:
        after = after.replace(b"\r\n", b"\n")
    try:
        return after.removesuffix(lent).decode("utf-8", "surrogatepass"), path
    except UnicodeDecodeError:
        raise ReccliError("the edited text is not UTF-8", f"It is kept in {path}.") from None
