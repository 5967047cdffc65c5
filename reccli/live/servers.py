"""Reads the address of a server that the user named."""

from urllib.parse import parse_qsl, urlsplit, urlunsplit

from reccli.dialects import endpoints
from reccli.errors import ReccliError
from reccli.secrets import names


def read_server(url: str, option: str = "--url", about_keys: str = "Name its variable with --key-env.") -> str:
    """Return the user's address in one spelling, without a last `/v1`."""
    try:
        parts = urlsplit(url.strip())
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or not url.isprintable():
        raise ReccliError(f"{option} is not an address", "Give one such as http://127.0.0.1:8080/v1.")
    if "@" in parts.netloc or any(names.is_private(name) for name, _ in parse_qsl(parts.query)):
        raise ReccliError(f"{option} holds a credential, which would be stored", about_keys)
    path = parts.path.rstrip("/")
    if any(endpoint.ends(path) for endpoint in endpoints.ENDPOINTS):
        raise ReccliError(f"{option} names one endpoint", "Give the server's base, such as http://127.0.0.1:8080/v1.")
    return urlunsplit((parts.scheme, parts.netloc.lower(), path.removesuffix("/v1"), parts.query, ""))
