"""Decides which cassette a forwarded request is recorded in."""

from contextlib import suppress

from reccli.errors import ReccliError
from reccli.secrets.scrubber import Scrubber
from reccli.serve import matching
from reccli.serve.library import Library
from reccli.serve.matching import Match
from reccli.serve.routing import DEFAULT_NAME, Routed
from reccli.serve.sessions import Session


def choose_cassette(library: Library, routed: Routed, match: Match | None, session: Session) -> str:
    """Return the file to add a request to. It joins its older replies, or they would disagree with it."""
    assert library.folder
    if match and routed.name is None and all(entry.place in session.recorded for entry in match.entries):
        match = None  # any that lie in a named cassette are the replies to that test's requests
    path = min(entry.file for entry in match.entries) if match else library.folder.locate(_name(routed))
    library.check_readable(path, _name(routed))
    library.folder.check(path)
    return path


def choose_cassette_to_replace(library: Library, routed: Routed, scrubber: Scrubber) -> str:
    """Return the file that a request asks for under `--rerecord`: the one that holds it, or else that of its name."""
    assert library.folder
    match = matching.find_match(library.catalog, routed, Session(), scrubber)
    files = {entry.file for entry in match.entries} if match else set()
    if not files and routed.name is not None:
        files = set(library.catalog.find_scope(routed.name))
    if len(files) > 1:
        raise ReccliError("several files could be the one to record afresh; choose one with /cassette/NAME")
    path = files.pop() if files else library.folder.locate(_name(routed))
    library.check_readable(path, _name(routed))
    library.folder.check(path)
    return path


def may_be_on_disk(library: Library, routed: Routed) -> bool:
    """Tell whether a miss is worth a search of the folders. While recording, most requests miss, so few are."""
    if not library.folder:
        return True
    with suppress(ReccliError):
        return library.is_outdated(library.folder.locate(_name(routed)))
    return False


def _name(routed: Routed) -> str:
    return DEFAULT_NAME if routed.name is None else routed.name
