import pytest
from hypothesis import given
from hypothesis import strategies as st

from reccli.wire.literals import BLOCK, Literals, Prefixes

LETTERS = list("ab-_.潮\ud800")
MANY = [f"filler {number}" for number in range(300)]


def words(least, most):
    return st.lists(st.sampled_from(LETTERS), min_size=least, max_size=most).map("".join)


@pytest.mark.parametrize("make", [Literals, Prefixes, lambda literals: Literals([*literals, *MANY])])
@given(literals=st.sets(words(1, 3)), text=words(0, 40))
def test_every_hit_is_found_in_order(make, literals, text):
    hits = [(offset, each) for offset in range(len(text)) for each in sorted(literals) if text.startswith(each, offset)]
    assert make(literals).find(text) == hits


@pytest.mark.parametrize("start", range(BLOCK - 5, BLOCK + 2))
def test_a_prefix_is_found_once_wherever_blocks_are_cut(start):
    text = "A" * (start - 1) + " dapi" + "A" * BLOCK
    assert Prefixes(["dapi"]).find(text) == [(start, "dapi")]


@pytest.mark.parametrize(("filler", "is_base64"), [("a+b/", True), ("a-b_", True), ("a/b-", False), ("a b ", False)])
def test_a_prefix_in_the_midst_of_base64_is_passed_over(filler, is_base64):
    text = filler * BLOCK + "AIza" + filler * BLOCK
    assert Prefixes(["AIza"]).find(text) == ([] if is_base64 else [(4 * BLOCK, "AIza")])
