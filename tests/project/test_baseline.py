from pathlib import Path

from tests.support import FIXTURES, cassette, commit_all, completion, interaction, reccli, save

SECRET, OTHER = "8fQz31xLr0Tm", "Vb72kPq90sLw"
PATH = "tests/cassettes/test_a/test_low.yaml"


def recorded_with(key):
    save(PATH, cassette(interaction(completion("Six"), request_headers={"authorization": [f"Bearer {key}"]})))


def test_only_new_findings_are_reported():
    recorded_with(SECRET)
    commit_all()
    assert reccli("check").status == 1
    assert reccli("check", "--write-baseline").status == 0
    written = Path(".reccli-baseline.json").read_text()
    assert SECRET not in written
    assert '"version": 2' in written
    assert reccli("check").status == 0
    assert reccli("check", "--hook", PATH) == (0, "", "")
    recorded_with(OTHER)
    assert [row["kind"] for row in reccli("check", "--json").rows] == ["secret"]


def test_a_moved_file_takes_its_entries_along():
    recorded_with(SECRET)
    save("tests/test_a.py", "def test_high(): ...")
    commit_all()
    reccli("check", "--write-baseline")
    assert reccli("mv", "tests/test_a.py::test_low", "tests/test_a.py::test_high").status == 0
    assert reccli("check").status == 0


def test_version_1_opens_and_a_newer_one_is_refused():
    recorded_with(SECRET)
    commit_all()
    path = save(".reccli-baseline.json", FIXTURES / "released/baseline-1.json")
    assert reccli("check").status == 0
    save(path, path.read_text().replace('"version": 1', '"version": 99'))
    assert "Upgrade reccli" in reccli("check").err
    save(path, path.read_text().replace('"version": 99', '"version": "2"'))
    assert "the baseline is damaged" in reccli("check").err
