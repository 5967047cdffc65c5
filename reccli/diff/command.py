"""The `diff` command, which compares files, folders, git revisions or models."""

from collections.abc import Iterable
from functools import partial
from itertools import chain, groupby
from typing import Annotated

from typer import Argument, Option

from reccli.diff import comparisons
from reccli.diff.comparisons import ComparisonBatch
from reccli.diff.review.report import DiffReport, View
from reccli.errors import ReccliError
from reccli.meaning.compare import Comparison
from reccli.meaning.operands import DEFAULT_TOLERANCE, Rules
from reccli.output import options
from reccli.output.run import running
from reccli.project.workspace import Workspace
from reccli.wire import jsonpath

EXAMPLES = (
    "reccli diff llama.json qwen.json",
    "reccli diff old/ new/ --stat",
    "reccli diff HEAD~1:cassette.yaml cassette.yaml",
    "reccli diff --git main..HEAD tests --markdown",
    "reccli diff --models openai/gpt-4o azure/gpt-4o tests",
    "reccli diff --summary f16/ q8/ q4/ --html report.html",
    "reccli diff --no-worse tests/recordings results/",
)
PANELS = {
    "What to compare": ("--models", "--git", "--trace", "--exchange"),
    "What counts as a difference": ("--raw", "--ignore", "--tolerance", "--logprob-tolerance", "--judge"),
    "Gates for CI": ("--close", "--no-worse", "--max-kl", "--min-agree"),
    "How to show it": ("--summary", "--tokens", "--stat", "--markdown", "--html", "--json", "--full"),
}


def command(
    operands: Annotated[
        list[str] | None,
        Argument(
            metavar="PATH",
            help="Two files or folders, more files, or with --summary more folders; each may be REV:path.",
            show_default=False,
        ),
    ] = None,
    two_models: Annotated[
        tuple[str, str] | None,
        Option(
            "--models", metavar="M1 M2", help="Pair the same test and turn under two models. M2 may be a list: 'B,C*'."
        ),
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
    logprob_tolerance: Annotated[
        float, Option("--logprob-tolerance", metavar="NUMBER", min=0, help="The same, for logprobs alone.")
    ] = 0.0,
    close: Annotated[
        bool, Option("--close", help="Exit 0 if replies part only where each chose one of the other's alternatives.")
    ] = False,
    no_worse: Annotated[
        bool, Option("--no-worse", help="A summary that exits 0 unless B has more faulty replies than A.")
    ] = False,
    max_kl: Annotated[
        float | None,
        Option(
            "--max-kl", metavar="NATS", min=0, help="A summary that exits 0 unless the KL divergence is above this."
        ),
    ] = None,
    min_agree: Annotated[
        float | None,
        Option(
            "--min-agree",
            metavar="RATE",
            min=0,
            max=1,
            help="A summary that exits 0 if this share of the answers agree.",
        ),
    ] = None,
    judge: Annotated[
        str | None,
        Option("--judge", metavar="COMMAND", help="A summary in which a shell command decides if two answers agree."),
    ] = None,
    trace: options.Traces = None,
    exchange: options.ExchangeNumber = None,
    summary: Annotated[bool, Option("--summary", help="A scorecard of each side, over all pairs.")] = False,
    tokens: Annotated[bool, Option("--tokens", help="Also the positions with the same context, side by side.")] = False,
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
    options.at_most_one(no_worse=no_worse, tokens=tokens, stat=stat)
    options.at_most_one(max_kl=max_kl is not None, tokens=tokens, stat=stat)
    options.at_most_one(min_agree=min_agree is not None, tokens=tokens, stat=stat)
    options.at_most_one(judge=judge is not None, tokens=tokens, stat=stat)
    summary = summary or no_worse or any(each is not None for each in (max_kl, min_agree, judge))
    options.at_most_one(models=two_models, git=revisions)
    options.at_most_one(summary=summary, tokens=tokens, stat=stat)
    options.at_most_one(tokens=tokens, markdown=markdown, json=as_json)
    options.at_most_one(raw=raw, logprob_tolerance=logprob_tolerance)
    options.at_most_one(exchange=exchange is not None, models=two_models, git=revisions)
    options.only_with("--models", two_models, trace=trace)
    if close and not summary:
        options.at_most_one(close=close, tokens=tokens, stat=stat, markdown=markdown, html=html)
    rules = Rules(raw, tuple(ignore or ()), tolerance, logprob_tolerance)
    for expression in rules.ignore:
        jsonpath.parse(expression)
    view = View.chosen(json=as_json, markdown=markdown, stat=stat, html=bool(html) and not tokens)
    with running(color, paged=view.is_on_screen and not no_pager, full=full, only_prints=True) as run:
        workspace = Workspace(operands, run)
        rules = comparisons.with_masks(workspace, rules)
        batches: Iterable[ComparisonBatch]
        if two_models:
            from reccli.diff.model_comparisons import compare_models  # each way of pairing imports much of its own

            batches = compare_models(workspace, two_models, trace or (), rules, for_summary=summary)
        elif revisions:
            from reccli.diff.revision_comparisons import compare_revisions

            batches = [compare_revisions(workspace, revisions, rules)]
        elif summary:
            batches = comparisons.pair_paths(workspace, exchange, rules)
        else:
            batches = [
                comparisons.compare_paths(
                    workspace, exchange, rules, every_pair=bool(as_json or tokens or close or html)
                )
            ]

        if summary or close:  # which a plain diff should not wait for
            from reccli.diff.summary.gates import Gates
            from reccli.diff.summary.judge import Judge
            from reccli.diff.summary.privacy import Privacy
            from reccli.diff.summary.report import Summaries, judge_close_alone
        if summary:
            gates = Gates(close, no_worse, max_kl, min_agree)
            asked = None if judge is None else Judge(judge)
            summaries = Summaries(
                run, view, html, rules, Privacy(workspace.settings, rules), full=full, wanted=gates, judge=asked
            )
            for _, with_one_a in groupby(batches, lambda batch: batch.names[0]):
                summaries.add(with_one_a)
            summaries.close()
        elif close:
            judge_close_alone(run, chain.from_iterable(batch.results for batch in batches), as_json=as_json)
        else:
            if not two_models or as_json or markdown or html or tokens:  # the table of models quotes no recorded text
                batches = map(
                    partial(comparisons.for_review, workspace, rules=rules, are_versions=not two_models), batches
                )
            _list(DiffReport(run, view, html, full=full, tokens=tokens), batches, two_models)


def _list(report: DiffReport, batches: Iterable[ComparisonBatch], two_models: tuple[str, str] | None) -> None:
    for batch in batches:
        if two_models and not report.tokens:
            report.models(*batch.names, batch.results)
        elif batch.lineup:
            report.lineup(batch.lineup, [each for each in batch.results if isinstance(each, Comparison)])
        else:
            report.many(batch.results, batch.identical)
    if two_models and not report.counts:
        raise ReccliError(f"no test was recorded under both {two_models[0]} and {two_models[1]}")
    report.close()
