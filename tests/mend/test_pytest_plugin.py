"""`pytest --reccli`, in real pytest runs."""

import re
from importlib.metadata import entry_points

import pytest

from tests.suites import BY_BODY, PYTEST, RUN, add_changed_test, add_test, tape
from tests.support import prompt, reccli, run, save

PLUGIN = ("-p", "reccli.mend.pytest_plugin")


def test_pytest_finds_the_plugin():
    assert entry_points(group="pytest11")["reccli"].value == PLUGIN[1]


@pytest.mark.parametrize("workers", [(), ("-p", "xdist", "-n", "2")], ids=["alone", "xdist"])
def test_each_miss_is_explained_in_the_report_of_its_test(workers):
    add_changed_test("test_a", {"seed": 7}, match_on=BY_BODY)
    add_changed_test("test_b", {"user": "crew"}, match_on=BY_BODY)
    result = run(*PYTEST, *PLUGIN, *workers, "--reccli", "--tb=short")
    reports = dict(re.findall(r"(?ms)^_+ (test_\w) _+$(.*?)(?=^[_=]{5})", result.out))
    assert "+ seed: 7" in reports["test_a"]
    assert "`user` added" not in reports["test_a"]
    assert "`user` added" in reports["test_b"]


@pytest.mark.parametrize("workers", [(), ("-p", "xdist", "-n", "2")], ids=["alone", "xdist"])
def test_drift_fails_the_run_until_the_baseline_accepts_it(workers):
    add_changed_test("test_a", {"seed": 7})
    save("conftest.py", "import vcr")
    result = run(*PYTEST, *PLUGIN, *workers, "--reccli")
    assert result.status == 1
    assert "1 drifted request in 1 test: `seed` added" in result.out
    reccli("why", *RUN, "--write-baseline")
    assert run(*PYTEST, *PLUGIN, *workers, "--reccli").status == 0


def test_under_a_trace_its_own_reading_is_not_taken_for_that_of_a_test():
    add_changed_test("test_a", {"seed": 7})
    add_test("test_b", [(prompt(), "Six.")], [])
    save("cassettes/test_a/test_b.old.yaml", tape("test_a"))
    assert reccli("trace", "-o", "t.json", "--", *PYTEST, *PLUGIN, "--reccli").status == 1
    verdicts = {row["file"]: row["verdict"] for row in reccli("prune", "--trace", "t.json", "--json").rows}
    assert verdicts["cassettes/test_a/test_b.old.yaml"] != "used"


def test_without_the_flag_it_does_nothing_and_imports_nothing_more():
    add_changed_test("test_a", {"seed": 7}, then="print(sorted(m for m in __import__('sys').modules if 'reccli' in m))")
    result = run(*PYTEST, *PLUGIN, "-s")
    assert result.status == 0
    assert "['reccli', 'reccli.mend', 'reccli.mend.pytest_plugin']" in result.out
