import shutil

import pytest

from tests.journeys.projects import RECORDERS, Project


@pytest.fixture(scope="session")
def recorded_folders():
    """The folder of each recorder's project as it was recorded, filled on first use."""
    return {}


@pytest.fixture(params=RECORDERS)
def project(request, isolated, recorded_folders, tmp_path, tmp_path_factory):
    """A test's own copy of a project that each recorder records only once."""
    recorder = request.param
    project = Project(recorder)
    if recorder in recorded_folders:
        shutil.copytree(recorded_folders[recorder], tmp_path, dirs_exist_ok=True)
    else:
        project.record()
        recorded_folders[recorder] = shutil.copytree(tmp_path, tmp_path_factory.mktemp(recorder), dirs_exist_ok=True)
    return project
