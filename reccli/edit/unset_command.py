"""The `unset` command, which removes the values that a JSONPath selects."""

from functools import partial

from reccli.edit import jsonpath_edits, set_unset
from reccli.output import options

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
    jsonpath_edits.by_jsonpath(
        expression, paths, partial(set_unset.unset_values, expression, exchange), dry_run=dry_run, as_json=as_json
    )
