"""Two positions are compared only if each is one token, after the same bytes of the reply."""

from math import log

from reccli.dialects import following
from reccli.meaning import divergence
from tests.support import completion, only


def alternative(id_, spelled, chance=0.5):
    spelled = spelled.encode() if isinstance(spelled, str) else spelled
    return {"id": id_, "token": spelled.decode(errors="ignore"), "bytes": list(spelled), "logprob": log(chance)}


def single(id_, spelled, *others):
    return alternative(id_, spelled) | {"top_logprobs": [alternative(id_, spelled), *others]}


def joined(id_, character, *, is_listed=True):
    last = alternative(id_ if is_listed else 0, character.encode()[-1:])
    return alternative(id_, character) | {"top_logprobs": [last]}


def body(text, *entries):
    reply = completion(text)
    reply["choices"][0]["logprobs"] = {"content": list(entries)}
    return reply


def compared(a, b):
    return [position.a.text for position in divergence.positions(only(a), only(b))]


def test_a_joined_entry_is_passed_over_and_the_tokens_after_it_count():
    a = body("猫 é!", joined(9, "猫"), single(1, " é"), single(2, "!"))
    b = body("猫 é?", joined(9, "猫", is_listed=False), single(1, " é"), single(3, "?"))
    assert (compared(a, b), compared(b, a)) == ([" é", "!"], [" é", "?"])
    assert compared(a, body("A", single(4, "A"))) == []


def test_tokens_that_a_server_left_out_end_the_comparison_if_they_differ():
    def reply(emoji):
        return body(f"Hi{emoji} there", single(1, "Hi"), single(2, " there"))

    assert compared(reply("😀"), reply("😀")) == ["Hi", " there"]
    assert compared(reply("😀"), reply("😎")) == ["Hi"]


def test_parts_of_different_characters_are_not_alike():
    def lossy(character):
        return body(f"{character}!", *[single(5, "\ufffd")] * 3, single(2, "!"))

    def exact(character):
        return body(f"{character}!", single(5, character.encode()[:2]), single(6, character.encode()[2:]))

    assert compared(lossy("猫"), lossy("犬")) == []
    assert compared(exact("猫"), exact("犬")) == ["\\xe7\\x8c"]


def test_follow_forces_a_joined_entry_by_its_text():
    wanted = following.read_token_ids([body("é猫", single(1, "é"), joined(9, "猫"))])
    assert following.with_grammar({}, wanted)["grammar"] == 'root ::= <[1]> "\\U0000732b"'
    cut_otherwise = following.read_token_ids([body("é猫", single(1, "é"), joined(8, "猫"))])
    another_text = following.read_token_ids([body("é犬", single(1, "é"), joined(8, "犬"))])
    assert following.is_followed(wanted, cut_otherwise)
    assert not following.is_followed(wanted, another_text)
