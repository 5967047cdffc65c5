"""Gives a cassette a file name that Windows, macOS and Linux can all check out."""

import hashlib
import re
import unicodedata

_LONGEST_NAME = 140  # bytes, which leaves room for the project's folder within Windows' 260 characters
_LONGEST_STEM = 50  # characters
_NOT_PORTABLE = re.compile(r'[<>:"\\|?*]|[. ]$|^$|^(con|prn|aux|nul|com\d|lpt\d|git~1|\.git) *(\.|$)', re.IGNORECASE)


def is_portable(name: str) -> bool:
    if not name.isprintable() or len(name.encode()) > _LONGEST_NAME or not unicodedata.is_normalized("NFC", name):
        return False
    return not any(map(_NOT_PORTABLE.search, name.split("/")))


def make_substitute(name: str) -> str:
    """Return what a cassette is called if it cannot have its own name: that name's words, and a hash of it."""
    words = re.findall(r"\w+", unicodedata.normalize("NFC", name))
    digest = hashlib.sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:8]
    return "-".join(filter(None, ["-".join(words)[:_LONGEST_STEM].rstrip("-"), digest]))


def fold(name: str) -> str:
    """Return what two names share if Windows or macOS takes them for one."""
    return unicodedata.normalize("NFC", name).upper().casefold()
