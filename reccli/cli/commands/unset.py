"""The `unset` command, which removes the values that a JSONPath selects."""

from functools import partial

from reccli.cli import editing, options
from reccli.ops.edit import set_unset

EXAMPLES = (
    "reccli unset '$..obfuscation' tests",
    "reccli unset '$.response.headers.server' cassette.yaml --dry-run",
)


def command(
    expression: options.Expression,
    paths: options.FilesToEdit,
    exchange: options.ExchangeNumber = None,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Remove the values that a JSONPath selects."""
    editing.by_jsonpath(
        expression, paths, partial(set_unset.unset_values, expression, exchange), dry_run=dry_run, as_json=as_json
    )
