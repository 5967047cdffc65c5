"""Finds account ids that are part of an address: of a URL's path, or of an ARN."""

import re
from collections.abc import Iterator

from reccli.secrets import shapes

_ARN = r"arn:aws[\w-]*:[\w-]+:[\w-]*:(\d{12}):"
_IN_A_PATH = (
    r"/(?:accounts|organi[sz]ations|projects|subscriptions|tenants|workspaces)/([0-9a-fA-F-]{32,36}|\d{8,})(?![\w-])"
    r"|/projects/([\w.:-]+)/locations/"  # Google Cloud, where a project's id may be words
    r"|//gateway\.ai\.cloudflare\.com/v1/([0-9a-f]{32})/"
)
_AWS_EXAMPLE = r"123456789012|012345678901|(?:(\d)\1{3}){3}"


def find_in_arns(text: str) -> Iterator[tuple[int, int]]:
    if "arn:aws" in text:
        yield from (match.span(1) for match in re.finditer(_ARN, text) if not re.fullmatch(_AWS_EXAMPLE, match[1]))


def find_in_path(url: str) -> Iterator[tuple[int, int]]:
    for match in re.finditer(_IN_A_PATH, url):
        group = match.lastindex or 0
        if not shapes.is_placeholder(match[group]):
            yield match.span(group)
