"""Rewrite the generated files: `python -m tests.regenerate`. A test fails when one is out of date."""

import html
import inspect
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text
from typer.main import get_command

from reccli.cli import app, completion_scripts
from reccli.cli import completions_command as outline
from tests.support import ROOT, run, start_reccli

SCRIPTS = {"bash": "completions/reccli.bash", "zsh": "completions/_reccli", "fish": "completions/reccli.fish"}

PICTURED = ["show sky.135m-f16.json", "diff sky.135m-f16.json sky.135m-q4_0.json"]
COLUMNS, CELL_WIDTH, LINE_HEIGHT = 80, 7.8, 17
FONT = 'font-family="Menlo,Consolas,monospace" font-size="13"'
PALETTE = ["484f58", "ff7b72", "56d364", "e3b341", "79c0ff", "d2a8ff", "56d4dd", "e6edf3"]
THEME = TerminalTheme((13, 17, 23), (230, 237, 243), [tuple(bytes.fromhex(color)) for color in PALETTE])


TABLE_HEAD = ["| Argument or option | Meaning |", "|---|---|"]
ONLY_THE_GRID = "<style>section > :not(.answers) { display: none }</style>"


def is_option(parameter):
    return parameter.opts[0].startswith("-")


def spell(option, name):
    return name if option.is_flag else f"{name} {option.metavar}"


def describe(parameter):
    spelled = spell(parameter, ", ".join(parameter.opts)) if is_option(parameter) else parameter.metavar
    default = "" if parameter.default in (None, False, "") else f" Default: {parameter.default}."
    return f"| `{spelled}` | {parameter.help}{default} |"


def reference():
    lines = [
        "# Commands",
        "",
        "Generated from the app by `python -m tests.regenerate`. `reccli COMMAND --help` says the same.",
        "",
    ]
    lines += ["Exit status: 0 fine or same, 1 findings or different, 2 trouble, 130 interrupted.", ""]
    commands = get_command(app.build()).commands
    uses = Counter(describe(option) for command in commands.values() for option in command.params if is_option(option))
    shared = [row for row, count in uses.items() if count > 2]
    lines += ["These options mean the same in every command that has them.", "", *TABLE_HEAD, *shared, ""]
    for name, command in commands.items():
        arguments = [parameter for parameter in command.params if not is_option(parameter)]
        usage = [(p.metavar if p.required else f"[{p.metavar}]") + "..." * (p.nargs != 1) for p in arguments]
        usage += [f"[{spell(option, option.opts[0])}]" for option in command.params if describe(option) in shared]
        lines += [f"## {name}", "", inspect.cleandoc(command.help), "", f"`{' '.join(['reccli', name, *usage])}`", ""]
        lines += [*TABLE_HEAD, *(row for row in map(describe, command.params) if row not in shared)]
        lines += ["", "```sh", *app.import_command(name).EXAMPLES, "```", ""]
    return "\n".join(lines)


def picture():
    """Real output, side by side, with each run of text pinned to its column so that any font lines up."""
    console, marks, height = Console(), [], 0
    for panel, command in enumerate(PICTURED):
        terminal = {"FORCE_COLOR": "1", "NO_COLOR": "", "COLUMNS": str(COLUMNS), "PYTHONIOENCODING": "utf-8"}
        output = start_reccli(*command.split(), cwd=ROOT / "fixtures/llama-stack", env=terminal).out
        lines = [Text.assemble(("$ ", "dim"), (f"reccli {command}", "bold")), *Text.from_ansi(output).split()]
        height = max(height, len(lines))
        for row, line in enumerate(lines):
            column = 2 + panel * (COLUMNS + 4)
            for text, style, _ in line.render(console):
                color = style.color.get_truecolor(THEME).hex if style and style.color else THEME.foreground_color.hex
                looks = ' font-weight="bold"' * bool(style and style.bold) + ' opacity=".6"' * bool(style and style.dim)
                x, length = (f"{cells * CELL_WIDTH:.1f}" for cells in (column, len(text)))
                place = f'x="{x}" y="{26 + row * LINE_HEIGHT}" textLength="{length}"'
                spelled = html.escape(text, quote=False).replace(" ", "&#160;")
                marks += [f'<text {place} fill="{color}"{looks}>{spelled}</text>'] if text.strip() else []
                column += len(text)
    size = f"{(2 * COLUMNS + 8) * CELL_WIDTH:.0f} {height * LINE_HEIGHT + 26}"
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size}" {FONT}>'
    background = f'<rect width="100%" height="100%" rx="8" fill="{THEME.background_color.hex}"/>'
    return "\n".join([head, background, *marks, "</svg>", ""])


def photograph_grid(target):
    """Save Chromium's picture of the real page. Its bytes depend on the fonts, so no test compares them."""
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        start_reccli("diff", "--summary", "f16", "q8", "q4", "--html", page, cwd=ROOT / "fixtures/models")
        page.write_text(page.read_text("utf-8") + ONLY_THE_GRID, "utf-8")
        flags = ["--headless", "--disable-gpu", "--disable-background-networking", f"--user-data-dir={folder}/profile"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        flags += ["--hide-scrollbars", "--window-size=1100,370", f"--screenshot={target}"]
        assert run("chromium", *flags, page.as_uri()).status == 0


GENERATED = {
    **{
        path: lambda shell=shell: completion_scripts.SHELLS[shell](outline.commands())
        for shell, path in SCRIPTS.items()
    },
    "docs/commands.md": reference,
    "docs/show-and-diff.svg": picture,
}

if __name__ == "__main__":
    for path, generate in GENERATED.items():
        (ROOT / path).write_bytes(generate().encode())
    if shutil.which("chromium"):
        photograph_grid(ROOT / "docs/grid.png")
