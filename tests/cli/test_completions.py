import pytest

from tests import regenerate
from tests.support import ROOT, needs, run, save

SCRIPTS = {shell: ROOT / path for shell, path in regenerate.SCRIPTS.items()}

# zsh completes only at a prompt, so a second zsh is typed into through a pseudo-terminal.
ZSH = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=($1 \$fpath); autoload -U compinit; compinit -u -D; bindkey -e"
zpty -w shell "reccli() { print -r -- GOT \$@ END; }"
zpty -w shell "$2"$'\t'
zpty -r shell output '*GOT [^$]*END*'
print -r -- ${${output##*GOT }%% END*}
"""
BASH = (
    'source "$0"; read -ra COMP_WORDS <<< "$1"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _reccli; echo "${COMPREPLY[@]}"'
)


def complete(shell, line):
    command = {
        "bash": ["bash", "-c", BASH, SCRIPTS["bash"], line],
        "zsh": ["zsh", "-fc", ZSH, "zsh", SCRIPTS["zsh"].parent, line],
        "fish": ["fish", "-Nc", "source $argv[1]; complete -C $argv[2] | cut -f1", SCRIPTS["fish"], line],
    }[shell]
    return run(*command).out.split()[-1]


@pytest.mark.parametrize("shell", [pytest.param(shell, marks=needs(shell)) for shell in SCRIPTS])
@pytest.mark.parametrize(
    ("line", "word"), [("reccli sho", "show"), ("reccli show --tok", "--tokens"), ("reccli ls --color nev", "never")]
)
def test_the_real_shell_completes(shell, line, word):
    assert complete(shell, line) == word


@pytest.mark.parametrize("shell", [pytest.param(shell, marks=needs(shell)) for shell in ("zsh", "fish")])
def test_paths_complete(shell):
    save("tides.json", "{}")
    assert complete(shell, "reccli show tid") == "tides.json"
