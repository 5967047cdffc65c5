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
