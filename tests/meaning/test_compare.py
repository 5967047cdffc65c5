import random
from zlib import crc32

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reccli.diff import textconv_view
from reccli.meaning import compare, differences, word_changes
from reccli.meaning.operands import Rules, operand
from reccli.output.change_text import format_path
from tests.samples import DIALECTS, b64
from tests.support import chat, chunk, completion, http, jsonl, llama_stack, prompt, read, sse, token


def compared(a, b, **rules):
    rules = Rules(**rules)
    return compare.compare(operand(read(a), 0, rules), operand(read(b), 0, rules), rules)


def changes(a, b, **rules):
    return {format_path(change): (change.a, change.b) for change in compared(a, b, **rules).changes}


words = st.text("abcdefg潮🐙.", min_size=1, max_size=6)


@given(
    pieces=st.lists(words, min_size=1, max_size=30),
    word=words,
    place=st.integers(0),
    dialect=st.sampled_from(list(DIALECTS)),
)
def test_one_changed_word_in_one_chunk_is_always_found(pieces, word, place, dialect):
    changed = [*pieces]
    changed[place % len(pieces)] = word + "z"
    a, b = (llama_stack(DIALECTS[dialect](side)) for side in (pieces, changed))
    assert changes(a, b) == {"choices[0].text": ("".join(pieces), "".join(changed))}
    assert changes(a, b, raw=True)


@given(st.text("ab \n"), st.text("ab \n"))
def test_a_word_diff_gives_back_both_texts(a, b):
    found = word_changes.stretches(a, b)
    assert "".join(stretch.common + stretch.removed for stretch in found) == a
    assert "".join(stretch.common + stretch.added for stretch in found) == b


def test_a_long_word_diff_marks_only_what_changed():
    rng = random.Random(1)
    old = [f"word{rng.randrange(500)}" for _ in range(30_000)]
    new = ["other" if i % 100 == 50 else word for i, word in enumerate(old)]
    assert [stretch.added for stretch in word_changes.stretches(" ".join(old), " ".join(new))] == ["other"] * 300 + [""]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_container_the_dialect_and_the_cut_are_no_difference(dialect):
    whole = llama_stack(completion("Low tide.") | {"usage": {"prompt_tokens": 3}})
    assert compared(whole, jsonl(DIALECTS[dialect](["Lo", "w tide."]))).status == "noise"


def test_parameters_have_one_name_in_every_dialect():
    gemini = {
        "contents": [{"parts": [{"text": "When is low tide?"}]}],
        "generationConfig": {"maxOutputTokens": 9, "topP": 0.5},
    }
    ours = prompt(max_tokens=9, top_p=0.9, stream=True)
    assert changes(llama_stack(chat("Six"), ours), llama_stack(chat("Six"), gemini)) == {"parameters.top_p": (0.9, 0.5)}


def test_tool_calls_compare_by_name_and_parsed_arguments():
    def calling(id_, arguments):
        return completion(None, tool_calls=[{"id": id_, "function": {"name": "tides", "arguments": arguments}}])

    assert not changes(calling("a", '{"x": 1, "y": 2}'), calling("b", '{"y":2.0,"x":1}'))
    found = changes(
        calling("a", '{"__n": 12345678901234, "ok": true}'), calling("a", '{"__n": 12345678901235, "ok": 1}')
    )
    assert list(found) == ["choices[0].tool_calls[0].arguments.__n", "choices[0].tool_calls[0].arguments.ok"]


def test_an_added_message_is_one_change():
    longer = {"model": "demo", "messages": [{"role": "system", "content": "Be brief."}, *prompt()["messages"]]}
    assert list(changes(llama_stack(chat("Six")), llama_stack(chat("Six"), longer))) == ["prompt[0]"]


def test_errors_and_damage_are_differences():
    failed = http({"error": {"message": "Busy"}}, start="HTTP/1.1 503 Busy")
    assert {"kind", "error"} <= changes(sse(chat("Six")), failed).keys()
    assert "damaged" in changes(sse(chat("Six")), sse(chat("Six")[:1], done=False))


def test_embeddings_compare_by_cosine_and_largest_gap():
    a, b = ({"data": [{"embedding": vector}]} for vector in ([3.0, 4.0], [3.0, 4.001]))
    (change,) = compared(a, b).changes
    assert change.measures == pytest.approx({"cosine_similarity": 1, "largest_gap": 0.001})
    assert compared(a, b, tolerance=0.01).same


def test_model_lists_compare_by_member():
    a, b = ({"data": [{"id": name, "object": "model"} for name in names]} for names in ("xyz", "zwx"))
    assert [(change.a, change.b) for change in compared(a, b).changes] == [("y", None), (None, "w")]


@pytest.mark.parametrize("path", ["$.request.body.seed", "$.parameters.seed", "$..seed"])
def test_ignore_takes_paths_of_the_file_or_of_the_output(path):
    a, b = (llama_stack(chat("Six"), prompt(seed=seed)) for seed in (1, 2))
    assert changes(a, b)
    assert not changes(a, b, ignore=(path,))


def test_ignore_reaches_into_the_stream():
    assert not changes(sse(chat("Six", ".")), sse(chat("Six", "!")), ignore=("$.response.body[1]",))


def scored(*tokens):
    return sse([chunk(entry["token"], logprobs=[entry]) for entry in tokens])


def test_logprobs_compare_up_to_where_the_replies_part():
    a = scored(token("At", -0.1), token(" six", -0.7, [(" ten", -0.8)]), token(".", -9))
    b = scored(token("At", -0.3), token(" ten", -0.1, [(" six", -3.0)]), token(".", 0))
    tokens = compared(a, b).tokens
    assert tokens.shared == 1
    assert tokens.largest_gap == pytest.approx(0.2)
    assert tokens.tokenizers_differ is False
    assert [(fork.other, fork.nearly_chose_other) for fork in tokens.forks] == [(-0.8, True), (-3.0, False)]


def test_different_tokenizers_are_named():
    assert compared(scored(token("197"), token("2")), scored(*map(token, "1958"))).tokens.tokenizers_differ
    assert not compared(scored(token(" the"), token(" sea")), scored(token(" there"))).tokens.tokenizers_differ


def test_logprobs_alone_are_a_difference_past_the_tolerance():
    a, b = scored(token("Six", -0.1)), scored(token("Six", -0.2))
    assert changes(a, b) == {"choices[0].logprobs[0]": (-0.1, -0.2)}
    assert not changes(a, b, tolerance=0.2)


def gemini_saying(*parts):
    events = [{"candidates": [{"content": {"parts": [part]}}]} for part in parts]
    return jsonl([*events, {"candidates": [{"finishReason": "STOP"}]}])


WITH_MEDIA = {
    "gemini": lambda data: gemini_saying({"inlineData": {"mimeType": "image/png", "data": data}}),
    "chat image": lambda data: completion("", images=[{"image_url": {"url": f"data:image/png;base64,{data}"}}]),
    "chat audio": lambda data: completion(None, audio={"transcript": "Hi", "data": data}),
    "responses": lambda data: {"object": "response", "output": [{"type": "image_generation_call", "result": data}]},
    "interactions": lambda data: {"object": "interaction", "outputs": [{"type": "image", "data": data}]},
    "converse": lambda data: {
        "output": {"message": {"content": [{"image": {"source": {"bytes": data}}}]}},
        "stopReason": "end_turn",
    },
}


@pytest.mark.parametrize("reply", WITH_MEDIA.values(), ids=WITH_MEDIA)
def test_another_image_or_sound_is_a_difference(reply):
    a, b = reply(b64(b"gull")), reply(b64(b"tern"))
    assert list(changes(a, b).values()) == [
        tuple(f"4 bytes of media, crc {crc32(data):08x}" for data in (b"gull", b"tern"))
    ]
    assert textconv_view.text(read(a)) != textconv_view.text(read(b))


def test_how_audio_was_cut_is_no_difference():
    a, b = (
        gemini_saying(*({"inlineData": {"data": b64(piece)}} for piece in pieces))
        for pieces in ([b"g", b"ull"], [b"gull"])
    )
    assert compared(a, b).status == "noise"


def test_a_tool_that_the_provider_ran_is_a_difference():
    a, b = ({"object": "response", "output": output} for output in ([], [{"type": "web_search_call", "id": "ws_1"}]))
    assert changes(a, b) == {
        "choices[0].provider_tools[0]": (None, {"name": "web_search", "input": {}, "output": None})
    }


def test_long_lists_differ_just_where_they_do():
    a = {"items": [{"n": n} for n in range(2500)]}
    b = {"items": [{"n": -n if n in (999, 1000) else n} for n in range(2501)]}
    found = [(each.location, each.a, each.b) for each in differences.compare_values((), a, b, 0)]
    assert found == [
        (("items", 999, "n"), 999, -999),
        (("items", 1000, "n"), 1000, -1000),
        (("items", 2500), None, {"n": 2500}),
    ]


def test_long_lists_lose_no_difference_between_batches():
    a, b = [{"n": number} for number in range(2500)], [{"n": -number} for number in range(2501)]
    found = [(each.location, each.only) for each in differences.compare_values((), {"body": a}, {"body": b}, 0)]
    assert found == [*((("body", number, "n"), None) for number in range(1, 2500)), (("body", 2500), "b")]
