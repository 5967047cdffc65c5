"""Puts changes on disk, so that whatever happens each file is either wholly old or wholly new.

New content is staged in a temporary file beside its target. It is then swapped in under a lock, and only if the file is
still as it was read. A new name never overwrites a file.
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from reccli import signals
from reccli.errors import Refused, about, os_cause
from reccli.model.changes import Create, Delete, FileChange, Rename, Replace, content_of, destination, fingerprint
from reccli.project import locks, own_files
from reccli.project.find import STDIN, TEMPORARY_SUFFIX

_LONGEST_NAME = 255


def check_editable(path: str) -> None:
    if path == STDIN or not os.path.isfile(path):
        raise Refused("only a regular file can be edited", "Save it to a file first.", file=path)


def check(change: FileChange) -> None:
    """Refuse a change that could never be saved, before anything is written."""
    check_editable(change.path)
    changes_folder = isinstance(change, Rename) and os.path.dirname(change.new_path) != os.path.dirname(change.path)
    if changes_folder and os.path.islink(change.path):
        hint = "Move the file that it points to instead."
        raise Refused("it is a link, which moving could break", hint, file=change.path)

    new_path = destination(change)
    if new_path and len(os.fsencode(os.path.basename(new_path))) > _LONGEST_NAME:
        cause = f"its new name would be longer than the {_LONGEST_NAME} bytes that a file's can be"
        raise Refused(cause, file=change.path)


def taken(change: FileChange) -> Refused:
    hint = "Compare the two with `reccli diff`, and remove the one that is not needed."
    return Refused(f"its new name is taken by {destination(change)}", hint, file=change.path)


def commit(changes: Sequence[FileChange]) -> None:
    """Make changes that belong together. All are staged and checked before the first takes effect."""
    with ExitStack() as cleanup:
        staged = [_stage(change, cleanup) for change in changes]
        for folder in sorted(_folders(changes)):
            cleanup.enter_context(locks.locked(folder))
        for change in changes:
            _verify(change)
        with signals.held_back():
            for done, (change, temporary) in enumerate(zip(changes, staged, strict=True)):
                try:
                    _swap(change, temporary)
                except OSError as error:
                    raise Refused(os_cause(error), _way_back(done), file=change.path) from None


def update(path: str, change: Callable[[bytes], bytes]) -> None:
    """Replace a file with what `change` makes of its content. A missing file counts as empty, and is created."""
    folder = os.path.dirname(path)
    with about(path), ExitStack() as cleanup:
        os.makedirs(folder, exist_ok=True)
        cleanup.enter_context(locks.locked(folder))
        if not os.path.exists(path):
            own_files.write(path, change(b""))
            return
        old = Path(path).read_bytes()
        replacement = Replace(path, fingerprint(old), change(old))
        _swap(replacement, _stage(replacement, cleanup))


def _way_back(done: int) -> str:
    if not done:
        return ""
    return f"The {done:,} files before it in this group were changed; git can restore them."


def _folders(changes: Sequence[FileChange]) -> set[str]:
    folders = set()
    for change in changes:
        for path in filter(None, (change.path, destination(change))):
            folders.add(os.path.dirname(os.path.realpath(path)))
    return folders


def _verify(change: FileChange) -> None:
    new_path = destination(change)
    if new_path and os.path.lexists(new_path):
        raise taken(change)
    for folder in _folders([change]):
        if not os.access(folder, os.W_OK):
            raise Refused(f"cannot write in {os.path.relpath(folder)}", "Nothing was changed.", file=change.path)
    with about(change.path), open(change.path, "rb") as file:
        if fingerprint(file.read()) != change.fingerprint:
            raise Refused("something else changed it meanwhile, so it was left alone", "Run the command again.")


def _content_goes_to(change: FileChange) -> str:
    """Return the path that gets a change's new content.

    A link that is renamed stays a link, and its target gets the content.
    """
    if isinstance(change, Create) or (isinstance(change, Rename) and not os.path.islink(change.path)):
        return change.new_path
    return os.path.realpath(change.path)


def _stage(change: FileChange, cleanup: ExitStack) -> str | None:
    content, new_path = content_of(change), destination(change)
    with about(change.path):
        try:
            if new_path:
                os.makedirs(os.path.dirname(new_path) or os.curdir, exist_ok=True)
            if content is None:
                return None
            folder = os.path.dirname(os.path.abspath(_content_goes_to(change)))
            with signals.held_back():
                handle, temporary = tempfile.mkstemp(TEMPORARY_SUFFIX, ".", folder)
                cleanup.callback(_discard, temporary)
            with open(handle, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(handle)
            _copy_ownership(change.path, temporary)
        except OSError as error:
            raise Refused(f"cannot write: {os_cause(error)}", "The file is unchanged.") from None
        return temporary


def _copy_ownership(source: str, target: str) -> None:
    if hasattr(os, "chown"):
        status = os.stat(source)
        with suppress(OSError):  # only root may give a file away
            os.chown(target, status.st_uid, status.st_gid)
    shutil.copymode(source, target)


def _discard(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


def _swap(change: FileChange, temporary: str | None) -> None:
    new_path, target = destination(change), _content_goes_to(change)
    if new_path and os.path.lexists(new_path):
        raise taken(change)
    if temporary:
        os.replace(temporary, target)
    if isinstance(change, Delete):
        os.unlink(change.path)
    elif isinstance(change, Rename) and temporary and target == new_path:
        os.unlink(change.path)  # only now that the new file is there, so that a crash in between loses nothing
    elif isinstance(change, Rename):
        os.rename(change.path, change.new_path)
