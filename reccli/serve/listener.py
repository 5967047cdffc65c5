"""The port that `serve` listens on."""

import socket

from reccli.errors import ReccliError, os_cause

LOOPBACK = "127.0.0.1"
BACKLOG = 1024

_WILDCARDS = {"0.0.0.0": LOOPBACK, "::": "::1"}


class Listener:
    """A port. It is taken before any recording is read, so that trouble with it shows at once."""

    def __init__(self, host: str, port: int) -> None:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            self.socket = socket.create_server((host, port), family=family, backlog=BACKLOG)
        except (OSError, TypeError) as error:
            cause = os_cause(error).partition(" (while")[0] if isinstance(error, OSError) else "it is no host name"
            raise ReccliError(f"cannot listen on {host}, port {port}: {cause}") from None
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # connections inherit it
        self.host = _WILDCARDS.get(host, host)
        self.port: int = self.socket.getsockname()[1]

    @property
    def address(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.port}"
