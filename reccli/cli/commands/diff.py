from functools import partial
from typing import Annotated

from typer import Argument, Option

from reccli.cli import options
from reccli.cli.diff_report import Report, View
from reccli.cli.run import Run, running
from reccli.errors import ReccliError
from reccli.files import file_sets, find
from reccli.files.file_sets import Item
from reccli.ops import jsonpath
from reccli.ops.diff import compare, models, pairing
from reccli.ops.diff.operands import DEFAULT_TOLERANCE, Rules, one_from_each

EXAMPLES = (
    "reccli diff llama.json qwen.json",
    "reccli diff old/ new/ --stat",
    "reccli diff HEAD~1:cassette.yaml cassette.yaml",
    "reccli diff --git main..HEAD tests --markdown",
    "reccli diff --models openai/gpt-4o azure/gpt-4o tests",
)


def command(
    operands: Annotated[
        list[str] | None,
        Argument(
            metavar="PATH",
            help="Two files or folders, or three or more files; each may be REV:path.",
            show_default=False,
        ),
    ] = None,
    two_models: Annotated[
        tuple[str, str] | None,
        Option("--models", metavar="M1 M2", help="Pair the same test and turn under two models."),
    ] = None,
    revisions: Annotated[
        str | None, Option("--git", metavar="REV[..REV]", help="Compare two revisions, or one with the working tree.")
    ] = None,
    raw: Annotated[bool, Option("--raw", help="Compare the whole JSON, noise and all.")] = False,
    ignore: Annotated[
        list[str] | None, Option("--ignore", metavar="JSONPATH", help="Leave a part out. Repeatable.")
    ] = None,
    tolerance: Annotated[
        float, Option("--tolerance", metavar="NUMBER", min=0, help="How far numbers may differ and count as equal.")
    ] = DEFAULT_TOLERANCE,
    exchange: options.ExchangeNumber = None,
    stat: Annotated[bool, Option("--stat", help="One line per pair that differs.")] = False,
    markdown: Annotated[bool, Option("--markdown", help="A summary for a pull request.")] = False,
    html: options.Html = None,
    as_json: options.AsJson = False,
    full: Annotated[bool, Option("--full", help="Shorten nothing.")] = False,
    color: options.Color = "auto",
    no_pager: options.NoPager = False,
) -> None:
    """Show what differs in meaning between files, folders, git revisions or models."""
    options.at_most_one(stat=stat, markdown=markdown, json=as_json)
    options.at_most_one(models=two_models, git=revisions)
    rules = Rules(raw, tuple(ignore or ()), tolerance)
    for expression in rules.ignore:
        jsonpath.parse(expression)
    view = View.chosen(json=as_json, markdown=markdown, stat=stat, html=bool(html))
    with running(color, paged=view.is_on_screen and not no_pager, only_prints=True) as run:
        report = Report(run, view, html, full=full)
        if two_models:
            _models(run, report, two_models, operands, rules)
        elif revisions:
            report.many(pairing.compare_sets(*file_sets.revisions(revisions, operands or find.default_paths()), rules))
        else:
            _operands(report, operands or [], exchange, rules)
        report.close()


def _models(run: Run, report: Report, wanted: tuple[str, str], paths: list[str] | None, rules: Rules) -> None:
    calls = []
    for found in run.each(paths, partial(models.calls, Item), parallel=False):
        calls += found
    groups = models.by_model(calls)
    for a, b in models.couples(wanted, groups):
        report.models(a, b, models.compare(groups[a], groups[b], rules))
    if not report.counts:
        raise ReccliError(f"no test was recorded under both {wanted[0]} and {wanted[1]}")


def _operands(report: Report, names: list[str], exchange: int | None, rules: Rules) -> None:
    if len(names) < 2:
        raise ReccliError("diff needs two things to compare", "Name two files or folders, or use --git or --models.")
    found = list(map(file_sets.operand, names))
    files = [each for each in found if isinstance(each, Item)]
    folders = [each for each in found if isinstance(each, dict)]
    if len(folders) == len(found) == 2:
        report.many(pairing.compare_sets(folders[0], folders[1], rules))
    elif folders:
        raise ReccliError("a folder can only be compared with one other folder", "Name two folders, or only files.")
    elif len(files) == 2 and exchange is None:
        report.many(pairing.compare_sets({"": files[0]}, {"": files[1]}, rules))
    else:
        sides = one_from_each(files, exchange, rules)
        report.lineup(sides, [compare.compare(sides[0], other, rules) for other in sides[1:]])
