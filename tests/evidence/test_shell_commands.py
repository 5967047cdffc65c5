import pytest

from reccli.evidence import shell_commands
from tests.support import reccli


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


@pytest.mark.parametrize("command", ["", "pytest | tee log", "pytest;", "pytest &", "pytest # all", "pytest >", "a '"])
def test_a_command_whose_tests_would_not_get_the_ids_is_refused(command):
    result = reccli("why", "--run", "exit", "--record", command)
    assert (result.status, "would not reach" in result.err) == (2, True)


@pytest.mark.parametrize("command", ["pytest\n", ". ./keys && uv run pytest 2>&1", "./record.sh"])
def test_a_command_that_takes_ids(command):
    shell_commands.check_takes_test_ids(command)
