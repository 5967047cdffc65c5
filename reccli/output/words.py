"""Small formatting helpers that every view shares. Git's diff driver uses them too, so nothing heavy is imported."""

import math
import re

from reccli.model import Exchange, probability

# Control characters, bidirectional overrides, Unicode's own line breaks, and lone surrogates.
# Such wide ranges are slow to compile, so that is left until they are first used.
_UNSAFE_IN_JSON = "[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_UNSAFE = f"[\0-\x08\x0b-\x1f]|{_UNSAFE_IN_JSON}"
_HAS_ONLY_SINGLE_QUOTES = r"(?=.*')[\w ',./:=@-]+"


def safe(text: str) -> str:
    """Escape the characters in a text that could act on a terminal. Line feeds and tabs stay."""
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    if text.isprintable():
        return text
    return safe(text.replace("\r", "\\r").replace("\n", "\\n").replace("\t", "\\t"))


def safe_json(text: str) -> str:
    """Escape the characters in JSON that could still act on a terminal. The JSON means the same afterwards."""
    return re.sub(_UNSAFE_IN_JSON, lambda found: f"\\u{ord(found[0]):04x}", text)


def quoted(text: str) -> str:
    """Put a token or a piece of text in quotes, so that its spaces and line breaks are visible."""
    return '"' + one_line(text).replace('"', '\\"') + '"'


def shell_command(*words: str) -> str:
    """Quote some words for a POSIX shell. A command within the command goes in double quotes, if those are safe."""
    import shlex

    return " ".join(f'"{word}"' if re.fullmatch(_HAS_ONLY_SINGLE_QUOTES, word) else shlex.quote(word) for word in words)


def percent(logprob: float | None) -> str:
    chance = probability(logprob)
    if chance is None:
        return "–"
    if 0 < chance < 0.0005:
        return "<0.1%"
    return f"{chance:.1%}"


def decimal(number: float | None, places: int = 3) -> str:
    if number is None:
        return "–"
    if abs(number) < 1e6 or not math.isfinite(number):
        return f"{number:.{places}f}"
    return f"{number:.2e}"


def endpoint(exchange: Exchange) -> str | None:
    """Return an exchange's URL without its user and query, which may hold credentials."""
    url = exchange.request.url
    return url and re.sub(r"//[^/@]*@", "//", url.partition("?")[0])


def short_test(test_id: str, without: tuple[str, ...] = ()) -> str:
    """Return the function's name from a test id.

    With `without`, its parameters are kept too, minus those models' names.
    """
    path, _, parameters = test_id.partition("[")
    function = path.rpartition("::")[2]
    for model in sorted(without, key=len, reverse=True):
        parameters = re.sub(rf"(?:\w+=)?{re.escape(model)}[-:]?", "", parameters)
    rest = parameters.removesuffix("]").strip("-:")
    if without and rest:
        return f"{function}[{rest}]"
    return function


def label(file: str, number: int, exchanges_in_file: int) -> str:
    if exchanges_in_file > 1:
        return f"{file} #{number}"
    return file


def short_hashes(names: str) -> str:
    """Shorten each file name that is a hash to its first digits, which reccli's commands accept."""
    return re.sub(r"\S*?([0-9a-f]{12})[0-9a-f]{52}\S*", r"\1", names)


def side_letter(index: int) -> str:
    """Return the letter of a side in a comparison: A for the first."""
    return chr(ord("A") + index % 26)


def size(count: float) -> str:
    if count < 1000:
        return f"{count:.0f} bytes"
    for unit in ("kB", "MB"):
        count /= 1000
        if count < 1000:
            return f"{count:.1f} {unit}"
    return f"{count / 1000:,.1f} GB"
