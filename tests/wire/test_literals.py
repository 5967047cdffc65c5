import pytest

from reccli.wire.literals import BLOCK, Literals


@pytest.mark.parametrize("start", range(BLOCK - 5, BLOCK + 2))
def test_a_literal_is_found_once_wherever_blocks_are_cut(start):
    assert list(Literals(["tide"]).find("." * start + "tide.")) == [(start, "tide")]


def test_offsets_count_characters_and_other_scripts_are_told_apart():
    assert list(Literals(["潮1"]).find("🐙\ud800 海1 潮1")) == [(6, "潮1")]


def test_overlaps_are_found_on_request():
    assert list(Literals(["low", "owl"]).find("lowl")) == [(0, "low")]
    assert list(Literals(["low", "owl"], overlapping=True).find("lowl")) == [(0, "low"), (1, "owl")]
