"""Collects the grid of a summary's page: a row for each prompt, and a cell for each model's answer."""

from collections.abc import Sequence

from reccli.diff.review import phrases
from reccli.diff.summary.totals import Trial
from reccli.meaning.gists import call_text
from reccli.meaning.operands import DiffOperand
from reccli.model import Exchange
from reccli.output import labels
from reccli.output.html.blocks import Cell, Grid, GridRow


class GridBuilder:
    def __init__(self) -> None:
        self._rows: dict[tuple[str, int], GridRow] = {}

    def add(self, column: int, trial: Trial) -> None:
        """Add what one side, counted from 1, and A did with a prompt."""
        asked = trial.a or trial.b
        assert asked
        exchange = asked.exchange
        key = (exchange.origin.file, exchange.origin.exchange) if exchange.origin else (exchange.file, exchange.number)
        if key not in self._rows:
            texts = [message.text for message in exchange.prompt.messages if message.text]
            self._rows[key] = GridRow(texts[-1] if texts else phrases.name(asked), _conversation(exchange), {})
        cells = self._rows[key].cells
        if 0 not in cells and (trial.a or trial.faults_of_a):
            cells[0] = _cell(trial.a, trial.faults_of_a)
        if trial.b or trial.faults_of_b:
            cells[column] = _cell(trial.b, trial.faults_of_b)._replace(difference=trial.difference, note=trial.note)

    def build(self, names: Sequence[str]) -> Grid:
        return Grid(names, list(self._rows.values()))


def _conversation(exchange: Exchange) -> str:
    lines = []
    for message in exchange.prompt.messages:
        parts = filter(None, map(labels.part, message.flattened()))
        lines.append(f"{message.role}: " + "\n".join(parts))
    return "\n\n".join(lines)


def _cell(side: DiffOperand | None, faults: Sequence[str]) -> Cell:
    if side is None:
        return Cell("", "", faults)
    exchange, lines = side.exchange, []
    for choice in exchange.choices:
        lines += [labels.answer(choice).strip(), choice.refusal, *choice.notes]
        lines += [f"→ {call_text(call)}" for call in choice.tool_calls]
    if exchange.summary:
        lines.append(exchange.summary.headline)
    if exchange.error:
        lines.append(str(exchange.error))
    return Cell("\n".join(filter(None, lines)), phrases.name(side), faults)
