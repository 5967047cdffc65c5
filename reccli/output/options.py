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
FilesToEdit = Annotated[
    list[str], Argument(metavar="PATH", help="Files, folders or hash prefixes.", show_default=False)
]
DryRun = Annotated[bool, Option("--dry-run", "-n", help="Say what would change, and write nothing.")]
Check = Annotated[bool, Option("--check", help="Write nothing, and exit 1 if anything would change.")]
Hook = Annotated[bool, Option("--hook", help="For pre-commit: pass over other files, and keep quiet if all is well.")]
Expression = Annotated[str, Argument(metavar="JSONPATH", help="For example $.request.body.model.", show_default=False)]
Traces = Annotated[list[str] | None, Option("--trace", metavar="FILE", help="A file from `reccli trace`. Repeatable.")]
OnlyTest = Annotated[
    str | None, Option("--test", "-t", metavar="TEST", help="Only this test: its id, or a part of that or of its path.")
]
TestCommands = Annotated[
    list[str] | None,
    Option("--run", metavar="COMMAND", help="A shell command that runs the tests, to trace now. Repeatable."),
]
RequestFile = Annotated[
    str | None, Option("--request", metavar="FILE", help="One request's body or capture, instead of a run.")
]
WriteBaseline = Annotated[
    bool, Option("--write-baseline", help="Accept today's findings, so that only new ones are reported.")
]
NoBaseline = Annotated[bool, Option("--no-baseline", help="Count the accepted findings too.")]
Full = Annotated[bool, Option("--full", help="List everything, however long.")]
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


def no_stray_options(*arguments: str) -> None:
    """Refuse an argument that looks like an option.

    A command that accepts negative numbers lets unknown options through, and a mistyped --dry-run must not end in a
    real run.
    """
    for argument in arguments:
        if re.fullmatch(r"--?[a-z][a-z-]*", argument):
            raise ReccliError(f"no such option: {argument}", "If it is a value, quote it as JSON.")


def examples(*lines: str) -> str:
    """Return the block of examples that ends a command's --help."""
    return "Examples:\n\n" + "\n".join(f"  {line}".replace("[", "\\[") for line in lines)


def only_with(needed: str, is_given: object, **flags: object) -> None:
    """Refuse the `flags` unless the option that they need is given too, since they would have no effect."""
    for name, value in flags.items():
        if value and not is_given:
            raise ReccliError(f"--{name.replace('_', '-')} applies only with {needed}", "Leave it out.")
