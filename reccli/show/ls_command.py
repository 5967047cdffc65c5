"""The `ls` command, which lists exchanges."""

import os
import re
from dataclasses import asdict
from functools import partial
from typing import Annotated

from typer import Option

from reccli.output import options, words
from reccli.output.run import Run, running
from reccli.patterns import compile_pattern
from reccli.plurals import counted
from reccli.project.workspace import Workspace
from reccli.show import listing
from reccli.show import listing_view as view

EXAMPLES = (
    "reccli ls tests --model gpt-4o --logprobs",
    "reccli ls --grep 'capital of France' --paths | xargs reccli show",
    "reccli ls --totals",
)

_MOST_ALIKE = 3


def command(
    paths: options.Paths = None,
    model: Annotated[
        str | None, Option("--model", "-m", metavar="TEXT", help="Only models whose name contains TEXT.")
    ] = None,
    test: options.OnlyTest = None,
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
    full: options.Full = False,
    color: options.Color = "auto",
    no_pager: options.NoPager = False,
) -> None:
    """List exchanges, one a row, with filters."""
    options.at_most_one(paths=only_paths or null, json=as_json)
    options.at_most_one(paths=only_paths or null, totals=totals)
    options.only_with("--grep", grep is not None, ignore_case=ignore_case)
    chosen = listing.Filter(model, test, kind, logprobs, _pattern(grep, ignore_case=ignore_case))
    is_for_people = not (as_json or only_paths or null)
    with running(color, paged=is_for_people and not no_pager, full=full, only_prints=True) as run:
        rows = []
        list_rows = listing.judged_rows if totals else listing.rows
        for found in Workspace(paths, run).each(partial(list_rows, chosen), test=chosen.test):
            rows += found
        files = list(dict.fromkeys(row.file for row in rows))

        if only_paths or null:
            _print_paths(run, files, b"\0" if null else b"\n")
        elif as_json and totals:
            run.write_json(map(asdict, listing.totals(rows)))
        elif as_json:
            run.write_json(map(view.as_json, rows))
        elif not rows and chosen == listing.Filter():
            run.note("no recording could be read" if run.unread else "no recordings found")
        elif not rows:
            run.note("no exchange matches")
        elif totals:
            view.totals(run.screen(), listing.totals(rows))
        else:
            view.table(run.screen(), rows)

        _warn(run, rows)
        if rows and run.is_terminal and is_for_people and not totals:
            run.note(f"\n{counted(len(rows), 'exchange')} in {counted(len(files), 'file')}")


def _pattern(grep: str | None, *, ignore_case: bool) -> re.Pattern[str] | None:
    if not grep:
        return None
    if ignore_case:
        return compile_pattern(grep, re.MULTILINE | re.IGNORECASE)
    return compile_pattern(grep, re.MULTILINE)


def _print_paths(run: Run, files: list[str], end: bytes) -> None:
    if run.is_terminal:
        files = list(map(words.one_line, files))
    run.write(b"".join(os.fsencode(file) + end for file in files))


def _warn(run: Run, rows: list[listing.Row]) -> None:
    """Print the rows' warnings, and a warning that many rows share only once.

    A project can have a hundred WebSocket sessions, which would bury any other warning.
    """
    places: dict[str, list[str]] = {}
    for row in rows:
        for warning in row.warnings:
            places.setdefault(warning, []).append(words.label(row.file, row.exchange, row.exchanges_in_file))
    for warning, where in places.items():
        if len(where) > _MOST_ALIKE:
            where = [f"{where[0]} and {len(where) - 1:,} more (--json has each)"]
        for place in where:
            run.warn(f"{place}: {warning}")
