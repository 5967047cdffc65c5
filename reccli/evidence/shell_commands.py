"""Reads a shell command just far enough to tell which programs it runs. What it cannot read, it does not vouch for."""

import os
import re
import shlex
from itertools import dropwhile

from reccli.errors import ReccliError

_SEPARATORS = ";&|()\n"
_REDIRECTION = re.compile(r"[<>]+&?|>\|")
_PREFIX = re.compile(r"\w+=.*|(.*/)?env|exec", re.DOTALL)
_PYTEST = re.compile(r"(py\.?test(-[\d.]+)?|(python|pypy|py)[\d.]*t? (-[WX] ?\S+ |-[A-Za-z]+ )*-m ?pytest) ")


def is_pytest(command: list[str] | str) -> bool:
    """Tell whether a command is one call of pytest, with no launcher, chain or pipe around it."""
    parts = _split(os.path.expandvars(command.strip())) if isinstance(command, str) else [command]
    if len(parts) != 1:
        return False
    program, *arguments = list(dropwhile(_PREFIX.fullmatch, parts[0])) or [""]
    name = os.path.basename(program).removesuffix(".exe")
    return bool(_PYTEST.match(" ".join([name, *arguments, ""])))


def with_arguments(command: str, arguments: list[str]) -> list[str] | str:
    """Return a command that is a shell command with some arguments added, each as one word."""
    if os.name == "nt":
        return " ".join([command, *('"{}"'.format(word.replace('"', '""')) for word in arguments)])
    return ["/bin/sh", "-c", f'{command.strip()} "$@"', "sh", *arguments]  # one string could not hold thousands


def check_takes_test_ids(command: str) -> None:
    """Refuse a command whose tests would not get the ids that are added at its end, and so would all be run."""
    parts = _split(f"{command.strip()} ID")
    *earlier, last = parts or [[]]
    has_comment = any(word.startswith("#") for word in last)
    is_open = len(last) > 1 and last[-1] == "ID" and not _REDIRECTION.fullmatch(last[-2]) and not has_comment
    if not is_open or (any(map(_names_pytest, earlier)) and not _names_pytest(last)):
        hint = "They are added at its end, so end it with the test runner and its options."
        raise ReccliError(f"the ids of the tests would not reach the test runner in `{command}`", hint)


def _names_pytest(words: list[str]) -> bool:
    return any(os.path.basename(word) == "pytest" for word in words)


def _split(command: str) -> list[list[str]]:
    """Return the words of each simple command, or nothing if a quote is left open."""
    lexer = shlex.shlex(command.replace("\\\n", ""), posix=True, punctuation_chars=_SEPARATORS + "<>")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    if os.name == "nt":
        lexer.escape = ""
    parts: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip(lexer.punctuation_chars) and not _REDIRECTION.fullmatch(word):
                parts.append([])
            else:
                parts[-1].append(word)
    except ValueError:
        return []
    return parts
