"""The globs of the settings."""

import pytest

from reccli.project.globs import PathGlobs


@pytest.mark.parametrize("glob", [r"tests\golden", ".\\tests\\golden\\", r"tests\**\a.yaml"])
def test_backslashes_separate_folders(glob):
    assert PathGlobs((glob,)).match("tests/golden/a.yaml")
    assert not PathGlobs((glob,)).match("tests/other/b.yaml")
