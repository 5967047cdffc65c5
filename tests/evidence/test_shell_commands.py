import pytest

from reccli.evidence import shell_commands


@pytest.mark.parametrize(
    "command",
    [
        "pytest",
        "MODEL='a b' .venv/bin/pytest -k 'a or (b; c)' > log 2>&1\n",
        'env A=1 "$PYTHON" -X dev -B -m pytest \\\n -q',
        ["python3.12", "-m", "pytest", "-k", ";"],
    ],
)
def test_pytest_itself(command, monkeypatch):
    monkeypatch.setenv("PYTHON", "/usr/bin/python3")
    assert shell_commands.is_pytest(command)


@pytest.mark.parametrize(
    "command",
    [
        *(f"pytest{separator}pytest --full" for separator in (" && ", ";", "||", "\n", " & ", " | ", " >log;")),
        *("", "make test", "tox -- pytest", "sh -c pytest", "python all.py -m pytest", "pytest-all", "pytest '"),
        ["sh", "all.sh"],
    ],
)
def test_anything_else(command):
    assert not shell_commands.is_pytest(command)
