import os
import re
from functools import partial
from typing import Annotated

from typer import Option

from reccli.cli import options
from reccli.cli.run import running
from reccli.ops import listing
from reccli.plurals import counted
from reccli.render import listing as view
from reccli.render import words

EXAMPLES = (
    "reccli ls tests --model gpt-4o --logprobs",
    "reccli ls --grep 'capital of France' --paths | xargs reccli show",
    "reccli ls --totals",
)


def command(
    paths: options.Paths = None,
    model: Annotated[
        str | None, Option("--model", "-m", metavar="TEXT", help="Only models whose name contains TEXT.")
    ] = None,
    test: Annotated[
        str | None,
        Option("--test", "-t", metavar="TEXT", help="Only tests whose id (else the file's path) contains TEXT."),
    ] = None,
    kind: Annotated[
        str | None,
        Option("--kind", "-k", metavar="KIND", help="Only this kind: completion, embeddings, models, error, ..."),
    ] = None,
    logprobs: Annotated[bool, Option("--logprobs", help="Only replies that have logprobs.")] = False,
    grep: Annotated[
        str | None, Option("--grep", "-g", metavar="REGEX", help="Only where the reassembled prompt or reply matches.")
    ] = None,
    ignore_case: Annotated[bool, Option("--ignore-case", "-i", help="Make --grep ignore case.")] = False,
    totals: Annotated[bool, Option("--totals", help="Totals by model, instead of rows.")] = False,
    only_paths: Annotated[bool, Option("--paths", "-l", help="Only the paths, one a line.")] = False,
    null: Annotated[bool, Option("--null", "-0", help="Only the paths, each ended by NUL, for xargs -0.")] = False,
    as_json: options.AsJson = False,
    color: options.Color = "auto",
    no_pager: options.NoPager = False,
) -> None:
    """List exchanges, one a row, with filters."""
    options.at_most_one(paths=only_paths or null, json=as_json)
    options.at_most_one(paths=only_paths or null, totals=totals)
    pattern = options.regex(grep, re.MULTILINE | (re.IGNORECASE if ignore_case else 0)) if grep else None
    chosen = listing.Filter(model, test, kind, logprobs, pattern)
    with running(color, paged=not (no_pager or as_json or only_paths or null), only_prints=True) as run:
        rows = [row for found in run.each(paths, partial(listing.rows, chosen)) for row in found]
        files = dict.fromkeys(row.file for row in rows)
        if only_paths or null:
            names = map(words.one_line, files) if run.is_terminal else files
            run.write(b"".join(os.fsencode(name) + (b"\0" if null else b"\n") for name in names))
        elif as_json:
            run.write_json((total._asdict() for total in listing.totals(rows)) if totals else map(view.as_json, rows))
        elif not rows:
            run.note("no exchange matches" if any(chosen) else "no recordings found")
        elif totals:
            view.totals(run.screen(), listing.totals(rows))
        else:
            view.table(run.screen(), rows)
        for row in rows:
            for warning in row.warnings:
                run.warn(words.label(row.file, row.exchange, row.of), warning)
        if rows and run.is_terminal and not (as_json or totals or only_paths or null):
            run.note(f"\n{counted(len(rows), 'exchange')} in {counted(len(files), 'file')}")
