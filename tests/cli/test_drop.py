from tests.support import cassette, completion, interaction, reccli, save


def test_the_other_exchanges_keep_their_bytes():
    one, two, three = (interaction(completion(text)) for text in ("One", "Two", "Three"))
    path = save("a.yaml", cassette(one, two, three))
    assert reccli("drop", path, "-e", 0, "-e", 2).out == "changed a.yaml: dropped exchanges 0, 2\n"
    assert path.read_bytes() == cassette(two)
    assert reccli("drop", path, "-e", 0).status == 2
    assert reccli("drop", path, "-e", 5).status == 2
