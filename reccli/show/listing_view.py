"""Prints the tables of `ls`: exchanges, and totals by model."""

import operator
from collections.abc import Sequence

from reccli.model import Json
from reccli.output import words
from reccli.output.file_names import file_namer
from reccli.output.screen import Column, Screen, Spans
from reccli.show.listing import Row, Total

_ROOMY = 120

_KIND_STYLES = {"completion": "", "error": "red"}


def table(screen: Screen, rows: Sequence[Row]) -> None:
    tight = screen.fit and screen.width < _ROOMY
    if screen.fit:
        name = file_namer([row.file for row in rows])
    else:
        name = str
    columns = [
        Column("file", least=20, keep_end=True, style="yellow"),
        Column("test", least=14),
        Column("model", least=12, style="cyan"),
        Column("kind"),
        Column("chunks", right=True),
        Column("tokens", right=True),
        Column("reply", least=20),
    ]
    screen.table(columns, (_cells(row, name(row.file), tight=tight) for row in rows))


def _cells(row: Row, name: str, *, tight: bool) -> Spans:
    test, model, kind, gist = words.short_test(row.test_id or ""), row.model or "", row.kind, row.gist
    style = _KIND_STYLES.get(kind, "dim")
    if tight:  # the kind gives up its column and leads the reply, if the reply does not tell it
        if kind != "completion" and kind.removesuffix("s") not in gist:
            gist = f"{kind}: {gist}"
        test, model, kind = test.removeprefix("test_"), model.rpartition("/")[2], ""
    label = words.label(name, row.exchange, row.exchanges_in_file)
    return [label, test, model, (kind, style), _number(row.chunks), _number(row.output_tokens), (gist, style)]


def _number(count: int | None) -> str:
    if count is None:
        return ""
    return f"{count:,}"


def totals(screen: Screen, by_model: Sequence[Total]) -> None:
    columns = [Column("model", least=20, style="cyan")]
    columns += [Column(title, right=True) for title in ("exchanges", "chunks", "tokens in", "tokens out", "faulty")]
    rows: list[Spans] = []
    sums = [0, 0, 0, 0, 0]
    for total in by_model:
        counts = (total.exchanges, total.chunks, total.input_tokens, total.output_tokens, total.faulty)
        rows.append([total.model or "(none)", *map(_number, counts)])
        sums = list(map(operator.add, sums, counts))
    rows.append([(text, "bold") for text in ("total", *map(_number, sums))])
    screen.table(columns, rows)


def as_json(row: Row) -> Json:
    return {
        "file": row.file,
        "exchange": row.exchange,
        "test_id": row.test_id,
        "model": row.model,
        "kind": row.kind,
        "chunks": row.chunks,
        "usage": {"input": row.input_tokens, "output": row.output_tokens},
        "logprobs": row.logprobs,
        "reply": row.gist,
        "warnings": row.warnings,
    }
