from pathlib import Path

from tests.journeys.projects import TEST, Project, elsewhere
from tests.support import reccli


def rename_and_move(project):
    module = Path(TEST.partition("::")[0])
    module.write_text(module.read_text().replace("def test_low", "def test_ebb"))
    assert project.trace().status == 1
    assert reccli("mv", TEST, TEST.replace("test_low", "test_ebb")).status == 0


def test_a_renamed_test_replays_after_mv(project):
    rename_and_move(project)
    assert project.replays_exactly()


@elsewhere
def test_ids_that_the_server_derives_from_the_test_follow_it():
    project = Project("ogx")
    project.record(names_a_file=True)
    before = project.heard[0]["content"]
    rename_and_move(project)
    assert project.replays_exactly()
    assert "file-" in before != project.heard[0]["content"]
