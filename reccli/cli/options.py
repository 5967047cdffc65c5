"""Arguments and options that several commands share."""

import re
from typing import Annotated, Literal

from typer import Argument, Option

from reccli.errors import ReccliError

Paths = Annotated[
    list[str] | None,
    Argument(
        metavar="PATH",
        help="Files, folders or hash prefixes. Default: the configured paths, else the current folder.",
        show_default=False,
    ),
]
RequiredPaths = Annotated[
    list[str],
    Argument(metavar="PATH", help="Files, folders or hash prefixes; - reads standard input.", show_default=False),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON Lines.")]
Color = Annotated[Literal["auto", "always", "never"], Option("--color", metavar="WHEN", help="auto, always or never.")]
NoPager = Annotated[bool, Option("--no-pager", help="Never page the output.")]
Html = Annotated[str | None, Option("--html", metavar="FILE", help="Write a self-contained page to FILE.")]
ExchangeNumber = Annotated[
    int | None, Option("--exchange", "-e", metavar="N", help="Only exchange N of the file, counting from 0.")
]


def at_most_one(**flags: object) -> None:
    given = [f"--{name.replace('_', '-')}" for name, value in flags.items() if value]
    if len(given) > 1:
        raise ReccliError(f"{' and '.join(given)} cannot be combined", "Choose one.")


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    try:
        return re.compile(pattern, flags)
    except re.error as error:
        raise ReccliError(
            f"bad regular expression: {error}", "Put a backslash before characters like ( and [."
        ) from None


def examples(*lines: str) -> str:
    """An epilog for --help."""
    return "Examples:\n\n" + "\n".join(f"  {line}".replace("[", "\\[") for line in lines)
