"""Files that two folders share are only counted, unless there is something to say of them."""

from tests.support import cassette, chat, completion, interaction, reccli, save, sse


def test_equal_files_are_counted_and_their_warnings_still_given():
    for side, text in (("a", "Low"), ("b", "High")):
        save(f"{side}/same.yaml", cassette(interaction(completion("One")), interaction(completion("Two"))))
        save(f"{side}/cut.yaml", cassette(interaction(sse(chat("Low", " tide")[:-1], done=False))))
        save(f"{side}/other.yaml", cassette(interaction(completion(text))))
        save(f"{side}/notes.txt", "No recording.")
    result = reccli("diff", "a", "b", "--stat")
    assert result.status == 1
    assert "1 changed" in result.out
    assert "3 identical" in result.out
    assert "cut.yaml" in result.err
    assert len(reccli("diff", "a", "b", "--json").rows) == 4
