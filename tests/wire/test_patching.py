"""Each syntax writes exactly the patch, and keeps every other byte."""

import json
import sys
from contextlib import suppress

import pytest
import yaml
from hypothesis import assume, given
from hypothesis import strategies as st

from reccli.errors import OverLimit
from reccli.wire import escapes, json_patch, json_text, yaml_patch, yaml_text
from reccli.wire.json_patch import refine
from reccli.wire.patches import REMOVE, Put, apply, gather, identical, walk
from reccli.wire.splices import differences, recut

texts = st.text("ab '\"\\\n\t:#-é🐙{", max_size=40)
keys = st.text("abc-", min_size=1, max_size=3)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=10,
)


@st.composite
def trees_and_patches(draw):
    tree = {"first": 1, "tree": draw(values), "last": 2}
    places = [(at, value) for at, value in walk(tree) if at[:1] == ("tree",)]
    edits = []
    for at, value in draw(st.lists(st.sampled_from(places), min_size=1, max_size=3)):
        adds = isinstance(value, dict) and draw(st.booleans())
        edits.append(((*at, "new"), Put(draw(values))) if adds else (at, draw(st.just(REMOVE) | values.map(Put))))
    patch = refine(tree, gather(edits))
    assume(patch)
    return tree, patch


@given(trees_and_patches(), st.sampled_from([{}, {"indent": 2}, {"indent": "\t"}, {"separators": (",", ":")}]))
def test_patched_json_is_what_its_writer_would_have_written(case, style):
    tree, patch = case
    assert json_patch.patch_text(json.dumps(tree, **style), patch) == json.dumps(apply(tree, patch), **style)


@given(
    trees_and_patches(),
    st.sampled_from(
        [{}, {"width": 12}, {"default_flow_style": None}, {"default_style": "|"}, {"indent": 4, "line_break": "\r\n"}]
    ),
)
def test_patched_yaml_reads_as_the_patch_says(case, style):
    tree, patch = case
    text = "# kept\n" + yaml.safe_dump(tree, sort_keys=False, **style) + "# also kept\n"
    patched = yaml_patch.patch_text(text, yaml_text.parse(text), patch)
    assert identical(yaml.safe_load(patched), apply(tree, patch))
    assert patched.startswith("# kept\n")
    assert patched.endswith("# also kept\n")


def test_json_keeps_its_number_spelling_escapes_and_layout():
    text = '{ "a":1.10 ,"b" : "\\u003cx\\/ one \\u00E9",\r\n"c":[1E2,-0,18446744073709551617,NaN] }'
    patched = json_patch.patch_text(text, {"b": Put("<x/ two é")})
    assert patched == text.replace("one", "two")


def test_removing_a_duplicated_key_removes_every_copy():
    assert json_text.parse(json_patch.patch_bytes(b'{"a": 1, "b": 2, "a": 3}', {"a": REMOVE})) == {"b": 2}


@pytest.mark.parametrize(
    "scalar",
    [
        "'it''s one\n    folded line\n\n\n    here'",
        '"\\u00E9 \\x41 one\\\n    \\ folded\n    line"',
        "plain one\n    folded line",
        "|+\n    first\r\n\n    one line\n",
        "|-\n    first\n      \n    one line",
    ],
)
def test_a_yaml_scalar_keeps_its_style_and_its_folds(scalar):
    text = f"outer:\n  body: {scalar}\n  next: 1  # note\n"
    tree = yaml_text.parse(text)
    patch = {"outer": {"body": Put(tree["outer"]["body"].replace("one", "twenty"))}}
    assert yaml_patch.patch_text(text, tree, patch) == text.replace("one", "twenty")


@given(st.lists(texts, min_size=1, max_size=8), texts)
def test_recut_pieces_join_to_the_new_text(pieces, new):
    assert "".join(recut(pieces, differences("".join(pieces), new))) == new


@given(st.lists(texts, min_size=2, max_size=6), texts, st.sampled_from("'\"|"), st.data())
def test_a_scalar_is_respelled_alike_whole_or_in_blocks(pieces, word, style, data):
    position = data.draw(st.integers(0, len(pieces) - 1))
    old, new = (" unmistakably ".join(each) for each in (pieces, [*pieces[:position], word, *pieces[position + 1 :]]))
    assume(old != new)
    text = yaml.safe_dump({"body": old}, default_style=style, width=30)
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(escapes, "BLOCK", 1)
        in_blocks = yaml_patch.patch_text(text, {"body": old}, {"body": Put(new)})
    assert yaml.safe_load(in_blocks) == {"body": new}


def test_a_word_in_a_long_escaped_scalar_changes_alone():
    body = "".join(f'data: {{"text": "é word{number}"}}\n\n' for number in range(8000))
    text = yaml.safe_dump({"body": body})
    assert len(text) > 3 * escapes.BLOCK
    patch = {"body": Put(body.replace("word4321", "tide"))}
    assert yaml_patch.patch_text(text, {"body": body}, patch) == text.replace("word4321", "tide")


@pytest.mark.parametrize("depth", [1024, 1025])
def test_large_json_has_the_same_nesting_limit_as_small(depth):
    def is_read(padding):
        with suppress(OverLimit):
            return bool(json_text.parse(b"[" * depth + b"1" + b"]" * depth + b" " * padding))
        return False

    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(8000)
    try:
        assert is_read(0) == is_read(9 << 20) == (depth == 1024)
    finally:
        sys.setrecursionlimit(limit)
