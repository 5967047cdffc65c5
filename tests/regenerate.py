"""Rewrite the generated files: `python -m tests.regenerate`. A test fails when one is out of date."""

import html
import inspect

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text
from typer.main import get_command

from reccli.cli import app, completion_scripts
from reccli.cli import completions_command as outline
from tests.support import ROOT, start_reccli

SCRIPTS = {"bash": "completions/reccli.bash", "zsh": "completions/_reccli", "fish": "completions/reccli.fish"}

PICTURED = ["show sky.135m-f16.json", "diff sky.135m-f16.json sky.135m-q4_0.json"]
COLUMNS, CELL_WIDTH, LINE_HEIGHT = 80, 7.8, 17
FONT = 'font-family="Menlo,Consolas,monospace" font-size="13"'
PALETTE = ["484f58", "ff7b72", "56d364", "e3b341", "79c0ff", "d2a8ff", "56d4dd", "e6edf3"]
THEME = TerminalTheme((13, 17, 23), (230, 237, 243), [tuple(bytes.fromhex(color)) for color in PALETTE])


def reference():
    lines = [
        "# Commands",
        "",
        "Generated from the app by `python -m tests.regenerate`. `reccli COMMAND --help` says the same.",
        "",
    ]
    lines += ["Exit status: 0 fine or same, 1 findings or different, 2 trouble, 130 interrupted.", ""]
    for name, command in get_command(app.build()).commands.items():
        arguments = [parameter for parameter in command.params if not parameter.opts[0].startswith("-")]
        usage = [(p.metavar if p.required else f"[{p.metavar}]") + "..." * (p.nargs != 1) for p in arguments]
        lines += [f"## {name}", "", inspect.cleandoc(command.help), "", f"`{' '.join(['reccli', name, *usage])}`", ""]
        lines += ["| Argument or option | Meaning |", "|---|---|"]
        for parameter in command.params:
            names = [] if parameter in arguments else [", ".join(parameter.opts)]
            value = [] if getattr(parameter, "is_flag", False) else [parameter.metavar]
            default = "" if parameter.default in (None, False, "") else f" Default: {parameter.default}."
            lines.append(f"| `{' '.join(names + value)}` | {parameter.help}{default} |")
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
