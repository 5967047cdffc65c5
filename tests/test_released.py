"""Files that released versions wrote or read."""

import shutil
from pathlib import Path

from tests.support import FIXTURES, reccli


def verdicts(*arguments):
    shutil.copytree(FIXTURES / "released/project", ".", dirs_exist_ok=True)
    Path("tests/test_tides.txt").rename("tests/test_tides.py")
    return {Path(row["file"]).stem: row["verdict"] for row in reccli("prune", "--json", *arguments).rows}


def test_a_version_1_trace_and_its_settings_give_the_same_verdicts():
    assert verdicts("--no-collect", "--trace", FIXTURES / "released/trace-1.json") == {
        "read": "used",
        "stale": "unused",
        "skipped": "unknown",
        "kept": "used",
    }


def test_a_version_2_trace_is_explained_and_adopted():
    shutil.copytree(FIXTURES / "released/project-2", ".", dirs_exist_ok=True)
    Path("test_tides.txt").rename("test_tides.py")
    Path("pytest.txt").rename("pytest.ini")
    trace = ("--trace", FIXTURES / "released/trace-2.json")
    assert [row["cause"] for row in reccli("why", *trace, "--json").rows] == ["`seed` added"]
    assert [row.get("exchange") for row in reccli("prune", *trace, "--exchanges", "--json").rows] == [None, 1]
    assert reccli("adopt", *trace).status == 0
    assert reccli("why", *trace).status == 0
