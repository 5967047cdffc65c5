"""Rewrite the generated files: `python -m tests.regenerate`. Tests fail when one is out of date."""

from reccli.cli import outline
from reccli.render import completions
from tests.support import ROOT

SCRIPTS = {"bash": "completions/reccli.bash", "zsh": "completions/_reccli", "fish": "completions/reccli.fish"}

if __name__ == "__main__":
    for shell, path in SCRIPTS.items():
        (ROOT / path).write_bytes(completions.SHELLS[shell](outline.commands()).encode())
