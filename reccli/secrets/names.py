"""Decides from a field's name whether its value is a credential.

Names are read word by word, so any spelling or prefix is recognised.
"""

import re
from enum import Enum, auto
from functools import lru_cache

from reccli.dialects.common import vocabulary


class Role(Enum):
    NONE = auto()
    CREDENTIAL = auto()
    PASSWORD = auto()  # may well be an ordinary word
    LIKELY = auto()  # a credential in a header or a URL; in a body, only if its value looks random
    PERHAPS = auto()  # the same, but in a body it may well be an id or a checksum
    SIGNATURE = auto()  # a credential in a header or a URL; in a body, replies are signed too
    CODE = auto()  # a credential only in a URL, and only if its value is random, as with Azure Functions
    ACCOUNT = auto()
    COOKIE = auto()
    SET_COOKIE = auto()


_SUFFIXES = ("value", "string", "header", "json", "base")  # as in `secret_value` or `key_base64`
_PASSWORD = re.compile(r"pass(?:word|wd|phrase)$|^pwd$")
_CREDENTIAL = re.compile(
    r"(?:secret|credentials?|authorization|authentication|assertion|bearer|jwt"
    r"|(?:api|access|secret|private|subscription|auth|account|admin|master|licen[cs]e|signing|encryption)keys?"
    r"|(?:api|access|refresh|session|security|auth|authorization|bearer|id|identity|bot|secret|private)token)$"
)
# Words before `key` or `token` that make it something else: a place in a list, a lookup, a nonce or a model's token.
_OTHER_MEANINGS = {
    *("page", "pagination", "next", "prev", "previous", "continuation", "cursor", "sync", "resume", "progress"),
    *("change", "client", "request", "idempotency", "cache", "partition", "routing", "surrogate", "sort", "primary"),
    *("foreign", "object", "ratelimit", "limit", "lookup", "group", "shard", "affinity", "consistency"),
    *("websocket", "socket", "nonce", "handshake", "challenge", "correlation", "trace", "dedupe", "deduplication"),
    *("per", "first", "last", "max", "min", "new", "decoded", "eos", "bos", "pad", "unk", "sep", "cls", "mask"),
    *("start", "end", "stop", "special"),
}
_PUBLIC = {"public", "publishable", "site", "csrf", "xsrf", "authenticity"}  # such a value is given to every browser
# Words before `key` or `token` that say whose credential it is.
_ISSUERS = {
    *("app", "application", "user", "service", "oauth", "aws", "azure", "google", "github", "gitlab", "slack", "hf"),
    *("openai", "anthropic", "cohere", "mistral", "groq", "together", "openrouter", "serper", "serpapi"),
}
_BROWSER_POLICY = r"(?i)content-security-policy(?:-report-only)?|report-to|reporting-endpoints|nel"
_ACCOUNT = re.compile(r"(?:organi[sz]ation|org|project|account|workspace|tenant)(?:id|uuid)?$")
_AUTH_OBJECT = r"(?i)auth|credential|secret"


@lru_cache(4096)
def role(name: str, parent: str = "") -> Role:
    """Return what a field's name says about its value. `parent` is the name of the object that holds the field."""
    words = vocabulary.split_words(name)
    is_header = parent.lower().endswith("headers")
    if words == ["value"] and parent:
        return role(parent)
    if len(words) > 1 and words[-1] in _SUFFIXES:
        words.pop()
    if not words:
        return Role.NONE
    joined = "".join(words)
    if is_header and words[-1] == "cookie":
        return Role.SET_COOKIE if "set" in words else Role.COOKIE
    if name.lower() == "code" and not is_header:
        return Role.CODE
    if _ACCOUNT.search(joined):
        return Role.ACCOUNT
    if _PASSWORD.search(joined) or words[-1] == "pwd":
        return Role.PASSWORD
    if not _PUBLIC.isdisjoint(words[-3:-1]) and words[-1] in ("key", "token"):
        return Role.NONE
    if _CREDENTIAL.search(joined):
        return Role.CREDENTIAL
    if not _OTHER_MEANINGS.isdisjoint(words[:-1]):
        return Role.NONE
    if words[-1] in ("key", "token") and re.search(_AUTH_OBJECT, parent):
        return Role.CREDENTIAL
    if words[-1] in ("signature", "sig") or words == ["key"]:
        return Role.SIGNATURE
    if words[-1] not in ("key", "token", "auth"):
        return Role.NONE
    if len(words) == 1 or not _ISSUERS.isdisjoint(words):
        return Role.LIKELY
    return Role.PERHAPS


def is_told_to_browsers(name: str, parent: str) -> bool:
    """Tell whether a header is a policy that every visitor receives, so that the tokens in its URLs are public."""
    return parent.lower().endswith("headers") and bool(re.fullmatch(_BROWSER_POLICY, name))


def is_private(name: str, parent: str = "") -> bool:
    """Tell whether the name of a header or of a URL's parameter marks a credential, a cookie or an account id.

    An account id in a URL is a part of the address, and does not count.
    """
    if role(name, parent) is Role.ACCOUNT:
        return bool(parent)
    return role(name, parent) not in (Role.NONE, Role.CODE)


def is_credential(name: str, parent: str = "") -> bool:
    """Tell whether the name of a header or of a URL's parameter marks a key, and no mere cookie or account id."""
    return role(name, parent) not in (Role.NONE, Role.CODE, Role.ACCOUNT, Role.COOKIE, Role.SET_COOKIE)
