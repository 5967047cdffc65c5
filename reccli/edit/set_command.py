"""The `set` command, which changes the values that a JSONPath selects."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from reccli.edit import jsonpath_edits, set_unset
from reccli.output import options

EXAMPLES = (
    "reccli set '$.request.body.temperature' 0.2 a.json",
    "reccli set '$..system_fingerprint' null tests --dry-run",
    "reccli set '$.request.body.seed' 42 tests --create",
)
CONTEXT = {"ignore_unknown_options": True}  # so that VALUE may be a negative number


def command(
    expression: options.Expression,
    value: Annotated[str, Argument(metavar="VALUE", help="JSON, or else a string.", show_default=False)],
    paths: options.FilesToEdit,
    create: Annotated[bool, Option("--create", help="Add the key where it is missing.")] = False,
    exchange: options.ExchangeNumber = None,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Change the values that a JSONPath selects."""
    options.no_stray_options(value, *paths)
    work = partial(set_unset.set_values, expression, value, create, exchange)
    jsonpath_edits.by_jsonpath(
        expression, paths, work, hint="" if create else "; --create adds a key", dry_run=dry_run, as_json=as_json
    )
