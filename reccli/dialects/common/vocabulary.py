"""Tells the words that the APIs define from the words that a user or a model wrote.

The list need not be complete. A word that it lacks is reported to the user, and is never changed on a guess.
"""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
_CONSTANT = re.compile(r"[a-z][a-zA-Z\d_./-]*|[A-Z][A-Z\d_]*")

_SETTING_WORDS = "type role object status reason tier effort mode format choice detail event verbosity phase"
_ID_WORDS = "id ids url urls uri uris endpoint model models fingerprint"
_OTHER_WORDS = """
    accepted action additional annotations args arguments at audio auto avg background bias billed billing block
    blocked body budget bytes cache cached call calls candidates category chat choices citation citations code
    completed completion config content contents context cost count created creation data declarations delta
    description details detected document done duration encrypted end enum ephemeral error eval filter filtered
    finish first frequency function generation hate harm history image in include incomplete index inference info
    input instruction instructions is item items json k key latency limit logit logprob logprobs max message
    messages meta metadata metrics modalities modality ms n name new none num number obfuscation offset options
    output p parallel parameters part partial parts penalty predicted prediction presence previous probability
    prompt properties provider queries query ratings read reasoning refusal rejected request required response
    result results safety schema search seed self sequence sequences server service settings severity sexual
    signature size source sources spec start stop store stream streaming strict summary system temperature test text
    thinking thought thoughts threshold time timings title token tokens tool tools top total truncation usage use
    user value version violence web
"""
_SETTINGS = frozenset(_SETTING_WORDS.split())
_IDS = frozenset(_ID_WORDS.split())
_KNOWN = _SETTINGS | _IDS | frozenset(_OTHER_WORDS.split())


def split_words(name: str) -> list[str]:
    """Return the words of a name in any spelling, such as `max_tokens` or `maxTokens`, in lower case."""
    return [word.lower() for word in _WORD.findall(name)]


def could_be_a_constant(text: str) -> bool:
    """Tell whether a text is spelled as an API's constants are, such as `low` or `MAX_TOKENS`."""
    return bool(_CONSTANT.fullmatch(text))


def is_api_name(text: str) -> bool:
    """Tell whether a key or a constant is made of nothing but the APIs' own words."""
    return could_be_a_constant(text) and _KNOWN.issuperset(split_words(text))


def is_setting(key: str, value: str) -> bool:
    """Tell whether a field holds one of an API's constants, as `role` and `finish_reason` do."""
    return could_be_a_constant(value) and not _SETTINGS.isdisjoint(split_words(key)[-1:])


def names_an_id(key: str) -> bool:
    """Tell whether a key holds an id, a URL or a model's name."""
    words = split_words(key)
    return not _IDS.isdisjoint(words[-1:]) or words[:1] == ["model"]
