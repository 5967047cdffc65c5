"""Decides from a value's own characters whether it is a well-known kind of key, a placeholder, or ordinary words."""

import re
from collections.abc import Iterator
from functools import cache

from reccli.wire.literals import Prefixes

PLACEHOLDER = "REDACTED"
LONGEST_KEY = 4096

_SCRUBBED_MARKS = (
    *("redacted", "filtered", "scrubbed", "censored", "sanitized", "sanitised", "removed", "masked", "hidden"),
    *("***", "xxxxx", "…", "..."),
)
_SCRUBBED = (
    r"(?is)(?:[a-z]+[-_ ])+x{3,}|x{3,}(?:[-_ ][a-z]+)+"  # a name with a blank, such as OPENAI-ORG-XXX
    r"|x+|\*+|[0-]+|<.*>|%3C.*%3E|\[.*\]|\$?\{.*\}|\$[A-Z_]+|null|none|true|false|"
)
_VARIABLE = r"(?:[A-Z]+[-_])+(?:KEY|TOKEN|SECRET|PASSWORD|COOKIE|ID|ORG|ORGANI[SZ]ATION|PROJECT|VALUE)"
# Tokens that are meant to be put into web pages: Datadog's, PostHog's, Stripe's, Langfuse's, Mapbox's and Supabase's.
_PUBLIC = r"pub[0-9a-f]{32}|(?:phc_|pk_live_|pk_test_|pk-lf-|pk\.eyJ|sb_publishable_)[\w.-]+"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_ID_OR_CHECKSUM = rf"(?i)(?:[a-z\d]+[-_:])*(?:[0-9a-f]{{16,128}}|{_UUID})"
_MADE_UP_MARKS = (
    *("test", "dummy", "fake", "mock", "example", "sample", "placeholder", "your", "changeme", "change_me"),
    *("invalid", "unused", "replace"),
)
_PIECE = r"[A-Za-z]+|\d+"
_PLAIN_PIECE = r"[A-Z]?[a-z]{1,20}|[A-Z]{1,20}|(?:[A-Z]?[a-z]{3,12}){1,4}"
_COUNTING = ("01234567890123456789", "abcdefghijklmnopqrstuvwxyz")
_STOCK_PASSWORDS = ("password", "passwd", "pass", "pwd", "secret", "postgres", "root", "admin", "string", "guest")
_SHORTEST_RANDOM = 20
_RUN = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"  # a word or a number, also within camel case

# Each starts with a literal, which is quick to search for.
_LETTERS_AND_DIGITS = r"[A-Za-z0-9]{30,}"
SHAPES = {
    "sk-": r"(?=[\w-]*[\dA-Z])[\w-]{20,}",
    "AIza": r"[\w-]{35}(?![\w+/])",
    "AKIA": r"[A-Z0-9]{16}(?![\w+])",
    "ASIA": r"[A-Z0-9]{16}(?![\w+])",
    "ABSK": r"[A-Za-z0-9+/]{60,200}={0,2}(?![\w+/])",
    "LTAI": r"(?=[A-Z]*[a-z\d])[A-Za-z0-9]{12,26}(?![\w+/])",
    "STS.": r"(?=[A-Za-z]*\d)[A-Za-z0-9]{20,}",
    "AQ.Ab": r"[\w-]{40,}",
    "ya29.": r"[\w.-]{20,}",
    "1//0": r"[\w-]{40,}",
    "eyJ": r"[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}",
    "-----BEGIN ": r"[A-Z ]*PRIVATE KEY-----[^-]+-----END [A-Z ]*PRIVATE KEY-----",
    "bedrock-api-key-": r"[A-Za-z0-9+/]{60,}={0,2}",
    "github_pat_": r"\w{22,}",
    "dapi": r"[0-9a-f]{32}(?:-\d)?(?!\w)",
    "fc-": r"[0-9a-f]{32}(?![\w-])",
    **dict.fromkeys(("hf_", "gsk_", "r8_", "xai-", "pplx-", "csk-", "ek_", "npm_"), _LETTERS_AND_DIGITS),
    **dict.fromkeys(("ghp_", "gho_", "ghs_", "ghu_", "ghr_"), _LETTERS_AND_DIGITS),
    **dict.fromkeys(("fw_", "sk_live_", "rk_live_", "whsec_"), r"[A-Za-z0-9]{22,}"),
    **dict.fromkeys(("nvapi-", "tvly-", "xoxb-", "xoxp-", "xapp-", "tgp_v1_", "GOCSPX-"), r"[\w-]{24,}"),
    **dict.fromkeys(("pcsk_", "lsv2_", "jina_", "pylf_v", "pypi-AgE"), r"(?=[\w-]*\d)[\w-]{40,}"),
    "glpat-": r"[\w.-]{20,}",
    "sk_": r"[0-9a-f]{48}(?!\w)",
    "pa-": r"(?=[\w-]*\d)(?=[\w-]*[A-Z])[\w-]{43}(?![\w-])",
}
ACCOUNT_SHAPES = {"org-": r"(?=[a-z]*[A-Z\d])[A-Za-z0-9]{24}(?![\w-])", "org_01": r"[a-z0-9]{24}(?!\w)"}
_STARTS = Prefixes(SHAPES | ACCOUNT_SHAPES)
_SHORTEST_SHAPE = 16


def shaped(text: str) -> Iterator[tuple[int, int, bool]]:
    """Yield the start and end of each well-known shape in a text, and whether it is an account id."""
    if len(text) < _SHORTEST_SHAPE:
        return
    end = 0
    for position, start in _STARTS.find(text):
        if position >= end and (match := _pattern(start).match(text, position)) and _is_a_key(match):
            end = match.end()
            yield position, end, start in ACCOUNT_SHAPES


def _is_a_key(match: re.Match[str]) -> bool:
    if match["length"] and ord(match["length"]) != len(match[0]):
        return False
    return not is_placeholder(match[0])


@cache
def _pattern(start: str) -> re.Pattern[str]:
    """Return the pattern for the keys with a given prefix.

    A key starts a word, unless it follows an escaped line break or a terminal's code, such as the `[31m` of a colour.
    Binary formats such as protobuf put a string's length before it, and that byte may read as a letter or a digit.
    """
    before = r"(?:(?<![\w+-])|(?<=\\[nt])|(?<=[\[\d][mK])|(?<=[^\w+-](?P<length>[\w+-])))"
    return re.compile(before + re.escape(start) + (SHAPES | ACCOUNT_SHAPES)[start], re.ASCII)


def is_placeholder(value: str) -> bool:
    """Tell whether a value was scrubbed, or says that it is made up and has nothing random in it."""
    if len(value) > LONGEST_KEY:
        return False
    lowered = value.lower()
    if any(mark in lowered for mark in _SCRUBBED_MARKS) or re.fullmatch(_SCRUBBED, value):
        return True
    if re.fullmatch(_VARIABLE, value) or value.endswith("EXAMPLE"):
        return True
    if not any(mark in lowered for mark in _MADE_UP_MARKS):
        return False
    pieces = re.findall(_PIECE, value)
    numbers = [piece for piece in pieces if piece.isdigit()]
    return len(numbers) <= 2 and all(map(_is_made_up, pieces))


def _is_made_up(piece: str) -> bool:
    if any(piece.lower() in run for run in _COUNTING):
        return True
    if piece.isdigit():
        return len(piece) <= 4
    return bool(re.fullmatch(_PLAIN_PIECE, piece))


def is_words(value: str) -> bool:
    """Tell whether a value is ordinary words, such as `not-needed`, a sentence, or the name of a variable."""
    if " " in value.strip():
        return True
    return all(re.fullmatch(_PLAIN_PIECE, piece) for piece in re.findall(_PIECE, value))


def is_stock_password(value: str) -> bool:
    return value.lower() in _STOCK_PASSWORDS or value.count(" ") > 1


def looks_random(value: str) -> bool:
    is_one_token = len(value) >= _SHORTEST_RANDOM and re.fullmatch(r"[\w.~+/=:-]+", value, re.ASCII)
    return bool(is_one_token and re.search(r"\d", value) and re.search(r"[A-Za-z0-9]{12}", value))


def is_random(value: str) -> bool:
    """Tell whether a value was made by a machine. A person strings together a few words and a short number."""
    runs = re.findall(_RUN, value)
    is_jumbled = " " not in value and len(value) >= 12 and len(runs) >= 7 and sum(map(len, runs)) < 3.5 * len(runs)
    numbers = [run for run in runs if run.isdigit()]
    return is_jumbled or (looks_random(value) and (len(numbers) > 2 or len("".join(numbers)) > 4))


def is_account_id(value: str) -> bool:
    """Tell whether a value in a field such as `project` is an id, and no name or placeholder."""
    is_an_id = is_id_or_checksum(value) or looks_random(value) or re.fullmatch(r"\d{8,}", value)
    return bool(is_an_id) and "/" not in value and not is_placeholder(value)


def is_public(value: str) -> bool:
    return bool(re.fullmatch(_PUBLIC, value))


def is_id_or_checksum(value: str) -> bool:
    return bool(re.fullmatch(_ID_OR_CHECKSUM, value))
