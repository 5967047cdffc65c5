from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Option

from reccli.cli import options
from reccli.cli.diff_report import Report
from reccli.cli.run import Run, running
from reccli.errors import ReccliError
from reccli.files import file_sets, find
from reccli.files.file_sets import Item
from reccli.ops import jsonpath
from reccli.ops.diff import compare, models, pairing
from reccli.ops.diff.compare import DEFAULT_TOLERANCE, DiffOperand, Rules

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
    view = "json" if as_json else "markdown" if markdown else "stat" if stat else "html" if html else "full"
    with running(color, paged=not no_pager and view in ("full", "stat"), only_prints=True) as run:
        report = Report(run, view, html, full=full)
        if two_models:
            _models(run, report, two_models, operands, rules)
        elif revisions:
            report.many(pairing.compare_sets(*file_sets.revisions(revisions, operands or find.default_paths()), rules))
        else:
            _operands(report, operands or [], exchange, rules)
        report.close()


def _models(run: Run, report: Report, wanted: tuple[str, str], paths: list[str] | None, rules: Rules) -> None:
    groups = models.by_model([call for calls in run.each(paths, models.calls, parallel=False) for call in calls])
    left, right = (models.resolve(name, groups) for name in wanted)
    couples = [(a, b) for a in left for b in right if a != b and (a < b or not (a in right and b in left))]
    if not couples:
        raise ReccliError(f"both names stand for {left[0]}", "Name two different models.")
    if not sum(report.models(a, b, models.compare(groups[a], groups[b], rules)) for a, b in couples):
        raise ReccliError(f"no test was recorded under both {wanted[0]} and {wanted[1]}")


def _operands(report: Report, names: list[str], exchange: int | None, rules: Rules) -> None:
    if len(names) < 2:
        raise ReccliError("diff needs two things to compare", "Name two files or folders, or use --git or --models.")
    found = [file_sets.operand(name) for name in names]
    files = [item for item in found if isinstance(item, Item)]
    if len(found) == 2 and not files:
        a, b = (file_set for file_set in found if isinstance(file_set, dict))
        report.many(pairing.compare_sets(a, b, rules))
    elif len(files) < len(found):
        raise ReccliError("a folder can only be compared with one other folder", "Name two folders, or only files.")
    elif len(files) == 2 and exchange is None:
        report.many(pairing.compare_sets({"": files[0]}, {"": files[1]}, rules))
    else:
        first, *rest = sides = list(_sides(files, exchange, rules))
        comparisons = [compare.compare(first, other, rules) for other in rest]
        if len(rest) == 1:
            report.many(comparisons)
        else:
            report.lineup(sides, comparisons)


def _sides(files: list[Item], number: int | None, rules: Rules) -> Iterator[DiffOperand]:
    for item in files:
        recording = item.load()
        readings = recording.pick(None if len(recording.located) == 1 else number)
        if len(readings) != 1:
            raise ReccliError(f"it holds {len(readings)} exchanges", "Pick one with --exchange.", file=item.label)
        yield compare.side(recording, readings[0].exchange.number, rules)
