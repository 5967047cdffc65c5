"""The `get` command, which prints the values that a JSONPath selects."""

import os
from functools import partial
from typing import Annotated

from typer import Option

from reccli.model import Json
from reccli.output import options, words
from reccli.output.run import Run, running
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording
from reccli.wire import json_text, jsonpath

EXAMPLES = (
    "reccli get '$.request.body.model' tests",
    "reccli get '$..messages[?(@.role == \"user\")].content' a.json --raw",
)


def command(
    expression: options.Expression,
    paths: options.RequiredPaths,
    raw: Annotated[bool, Option("--raw", "-r", help="Print strings without quotes or escapes.")] = False,
    no_names: Annotated[bool, Option("--no-filename", help="Never put the file's name before a value.")] = False,
    exchange: options.ExchangeNumber = None,
    as_json: options.AsJson = False,
) -> None:
    """Print the values that a JSONPath selects."""
    options.at_most_one(raw=raw, json=as_json)
    options.at_most_one(no_filename=no_names, json=as_json)
    jsonpath.parse(expression)
    with_names = not no_names and (len(paths) > 1 or os.path.isdir(paths[0]))
    with running(only_prints=True) as run:
        count = 0
        for rows in Workspace(paths, run).each(partial(_matches, expression, exchange)):
            count += len(rows)
            if as_json:
                run.write_json(rows)
                continue
            for row in rows:
                _print(run, row, raw=raw, with_name=with_names)
        if not count:
            run.note(f"nothing matches {expression}")
            run.found()


def _matches(expression: str, exchange: int | None, recording: Recording) -> list[Json]:
    rows = []
    for number, document in recording.documents_of(exchange).items():
        for match in jsonpath.find(expression, document):
            if match.location is None:
                path = None
            else:
                path = jsonpath.expression_for(match.location)
            rows.append(
                {"file": recording.file, "exchange": number, "path": path, "value": json_text.finite(match.value)}
            )
    return rows


def _print(run: Run, row: Json, *, raw: bool, with_name: bool) -> None:
    line = row["value"]
    if not (raw and isinstance(line, str)):
        line = json_text.readable(line)
    if with_name:
        line = f"{words.one_line(row['file'])}: {line}"
    if run.is_terminal:
        line = words.safe(line)
    run.write(line.encode("utf-8", "backslashreplace") + b"\n")
