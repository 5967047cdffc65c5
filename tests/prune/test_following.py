"""The prune hook carries the recordings of a renamed test along, and acts only on proof."""

import shlex
from pathlib import Path

import pytest

from tests.support import (
    cassette,
    commit_all,
    completion,
    git,
    interaction,
    llama_stack,
    only,
    prompt,
    reccli,
    record,
    run,
    save,
    snapshot,
)

LAKE = 'def test_lake():\n    reply = ask("Name a lake.")\n    assert reply.endswith("Ohrid")\n'
STAYS = "def test_stays():\n    assert 1 + 1 == 2\n"
POND = LAKE.replace("test_lake", "test_pond")
A, B = "tests/test_a.py", "tests/test_b.py"


def tape(name, folder="tests/cassettes/test_a"):
    return save(f"{folder}/{name}.yaml", cassette(interaction(completion("Ohrid"), prompt(name))))


def tapes(folder="tests/cassettes"):
    return {path.relative_to(folder).as_posix()[:-5] for path in Path(folder).rglob("*.yaml")} - {"test_a/test_stays"}


def in_class(heading, source):
    return f"class {heading}:\n" + "".join(f"    {line}\n" for line in source.replace("():", "(self):").splitlines())


def start(source=LAKE, names=("test_lake",)):
    save(A, STAYS + source)
    for name in ("test_stays", *names):
        tape(name)
    commit_all()


def hook(modules=None, **options):
    for name, source in (modules or {}).items():
        git("add", save(name, STAYS + source if name == A else source))
    return reccli("prune", "--hook", **options)


def obey(result, start):
    command = next(line for line in result.err.splitlines() if line.strip().startswith(start))
    assert run(command, shell=True).status == 0


def is_settled():
    return reccli("prune", "--hook") == (0, "", "") and not git("diff") and "??" not in git("status", "--short")


ROWS = '@pytest.mark.parametrize("n", [1, 2])\n'
PROVEN = {
    "renamed": (LAKE, ["test_lake"], {A: POND}, {"test_a/test_pond"}),
    "reformatted": (LAKE, ["test_lake"], {A: "@pytest.mark.slow\n" + POND.replace('"', "'")}, {"test_a/test_pond"}),
    "async": ("async " + LAKE, ["test_lake"], {A: "async " + POND}, {"test_a/test_pond"}),
    "rows": (
        ROWS + LAKE,
        ["test_lake[1]", "test_lake[2]"],
        {A: ROWS + POND},
        {"test_a/test_pond[1]", "test_a/test_pond[2]"},
    ),
    "into a class": (LAKE, ["test_lake"], {A: in_class("TestGeo", LAKE)}, {"test_a/TestGeo.test_lake"}),
    "into a class with a constant": (
        LAKE,
        ["test_lake"],
        {A: in_class("TestGeo", "DEPTH = 3\n" + LAKE)},
        {"test_a/TestGeo.test_lake"},
    ),
    "out of a class": (in_class("TestGeo", LAKE), ["TestGeo.test_lake"], {A: POND}, {"test_a/test_pond"}),
    "to a module": (LAKE, ["test_lake"], {A: "", B: LAKE}, {"test_b/test_lake"}),
    "from a module that runs code": (
        "setup(globals())\n" + LAKE,
        ["test_lake"],
        {A: "setup(globals())", B: LAKE},
        {"test_b/test_lake"},
    ),
    "a class with an inherited test": (
        in_class("TestGeo(Base)", LAKE),
        ["TestGeo.test_lake", "TestGeo.test_base"],
        {A: in_class("TestMap(Base)", LAKE)},
        {"test_a/TestMap.test_lake", "test_a/TestMap.test_base"},
    ),
    "in a class with a base": (
        in_class("TestGeo(Base)", LAKE),
        ["TestGeo.test_lake"],
        {A: in_class("TestGeo(Base)", POND)},
        {"test_a/TestGeo.test_pond"},
    ),
}


@pytest.mark.parametrize(("source", "names", "modules", "expected"), PROVEN.values(), ids=PROVEN)
def test_a_proven_move_is_made_and_stops_the_commit_until_it_is_staged(source, names, modules, expected):
    start(source, names)
    result = hook(modules)
    assert (result.status, tapes()) == (1, expected)
    obey(result, "git add")
    assert is_settled()


LIKELY = {
    "two new tests with equal bodies": {A: POND + LAKE.replace("test_lake", "test_mere")},
    "an edit": {A: POND.replace("Name a", "Name one")},
    "other parameters": {A: ROWS + POND},
    "now async": {A: "async " + POND},
    "rewritten in another module": {A: "", B: "def test_lake():\n    assert other()\n"},
    "into a class with a setup": {A: in_class("TestGeo", "def setup_method():\n    use('fr')\n" + LAKE)},
    "into a class with a base": {A: in_class("TestGeo(French)", LAKE)},
    "twice as long": {A: POND.replace("pond", "billing") + "    assert one(two, three, four, five, six, seven)\n"},
}


@pytest.mark.parametrize("modules", LIKELY.values(), ids=LIKELY)
def test_a_likely_successor_moves_nothing_and_gets_both_commands(modules):
    start()
    result = hook(modules)
    assert (result.status, tapes()) == (1, {"test_a/test_lake"})
    assert "reccli mv tests/test_a.py::test_lake tests/test_" in result.err
    obey(result, "git rm")
    assert is_settled()


@pytest.mark.parametrize(
    ("source", "name", "modules"),
    [
        (LAKE, "test_lake", {A: "from test_b import test_lake", B: LAKE}),
        (
            in_class("TestGeo", LAKE),
            "TestGeo.test_lake",
            {A: "class TestGeo(TestBase): ...", B: in_class("TestBase", LAKE)},
        ),
    ],
)
def test_a_test_that_lives_on_under_its_old_name_keeps_its_recording(source, name, modules):
    start(source, [name])
    assert (hook(modules).status, tapes()) == (0, {f"test_a/{name}"})


def test_a_test_for_another_provider_is_not_taken_for_a_rename():
    start("@pytest.mark.openai\n" + LAKE)
    assert (hook({A: "@pytest.mark.anthropic\n" + POND}).status, tapes()) == (1, {"test_a/test_lake"})


def test_a_rename_that_was_committed_without_the_hook_loses_nothing():
    start()
    save(A, STAYS + POND)
    commit_all()
    result = hook()
    obey(result, "reccli mv")
    assert (result.status, tapes()) == (1, {"test_a/test_pond"})


def test_a_module_that_cannot_be_parsed_proves_no_move():
    start()
    assert (hook({A: LAKE + "def broken(:", B: LAKE}).status, tapes()) == (0, {"test_a/test_lake"})


def test_two_old_tests_with_equal_bodies_move_nothing():
    start(LAKE + LAKE.replace("test_lake", "test_mere"), ["test_lake", "test_mere"])
    assert hook({A: POND}).status == 1
    assert tapes() == {"test_a/test_lake", "test_a/test_mere"}


def obey_every_move(result):
    for line in result.err.splitlines():
        if line.strip().startswith("reccli mv"):
            assert reccli(*shlex.split(line)[1:]).status == 0
    git("add", "-A")


def recorded_for(name):
    return only(Path(f"tests/cassettes/test_a/{name}.yaml")).prompt.messages[-1].text


def other(name):
    return f"def test_{name}():\n    other()\n"


@pytest.mark.parametrize("last", ["sea", "lake"], ids=["shifted", "swapped"])
def test_names_that_change_hands_stop_the_commit_until_the_recordings_do(last):
    start(LAKE + other("pond"), ["test_lake", "test_pond"])
    result = hook({A: POND + other(last)})
    assert result.status == 1
    obey_every_move(result)
    assert (recorded_for("test_pond"), recorded_for(f"test_{last}")) == ("test_lake", "test_pond")
    assert is_settled()


def test_a_test_whose_name_is_reused_is_followed():
    start()
    result = hook({A: POND + other("lake")})
    assert (result.status, tapes(), hook().status) == (1, {"test_a/test_pond"}, 1)
    obey(result, "git add")
    assert is_settled()


def test_a_copy_beside_an_edited_test_moves_nothing():
    start()
    assert (hook({A: POND + LAKE + "    assert reply\n"}).status, tapes()) == (1, {"test_a/test_lake"})


def test_a_new_recording_under_a_reused_name_stays():
    start()
    git("add", save("tests/cassettes/test_a/test_lake.yaml", cassette(interaction(completion("New"), prompt()))))
    assert (hook({A: POND + other("lake")}).status, tapes()) == (0, {"test_a/test_lake"})


@pytest.mark.parametrize("member", ['LAND = "{}"\n', 'def setup_method():\n    use("{}")\n'])
def test_a_class_that_gives_the_body_something_else_is_only_a_likely_successor(member):
    start(in_class("TestFrance", member.format("fr") + LAKE), ["TestFrance.test_lake"])
    result = hook({A: in_class("TestSpain", member.format("es") + LAKE)})
    assert (result.status, tapes()) == (1, {"test_a/TestFrance.test_lake"})
    assert "TestSpain::test_lake" in result.err


def test_a_module_that_gives_the_body_something_else_is_only_a_likely_successor():
    helper = 'LAND = "{}"\ndef ask(text):\n    return send(LAND, text)\n'
    start(helper.format("fr") + LAKE)
    assert (hook({A: "", B: helper.format("es") + LAKE}).status, tapes()) == (1, {"test_a/test_lake"})


@pytest.mark.parametrize("heir", ["", "class TestGeo(Shared): ...\n"])
def test_only_a_class_that_pytest_collects_is_suggested(heir):
    start()
    result = hook({A: in_class("Shared", LAKE) + heir})
    assert result.status == 1
    obey_every_move(result)
    assert tapes() == {"test_a/TestGeo.test_lake" if heir else "test_a/test_lake"}


QUESTIONS = {"lake": "Name a lake.\nIt is the deepest.", "river": "Which river leaves it to the north?"}
MARK = f'@pytest.mark.parametrize("q", {[*QUESTIONS.values()]}, ids={[*QUESTIONS]})\n'
TABLE = MARK + "def test_water(q):\n    assert ask(q)\n"
SPLIT = "".join(f"def test_{name}():\n    assert ask({question!r})\n" for name, question in QUESTIONS.items())


def test_each_row_of_a_test_that_is_split_has_its_own_likely_successor():
    start(TABLE, ["test_water[lake]", "test_water[river]"])
    result = hook({A: SPLIT})
    assert (result.status, tapes()) == (1, {"test_a/test_water[lake]", "test_a/test_water[river]"})
    obey_every_move(result)
    assert [recorded_for(f"test_{name}") for name in QUESTIONS] == ["test_water[lake]", "test_water[river]"]
    assert is_settled()


def numbered(name, rows, ids=""):
    return f'@pytest.mark.parametrize("n", {rows}{ids})\ndef test_{name}(n):\n    assert ask(n) == f"Answer {{n}}"\n'


FIVE, SIX = (f'def test_{name}():\n    assert ask({n}) == "Answer {n}"\n' for name, n in (("five", 5), ("six", 6)))
REGROUPED = {
    "merged": (SPLIT, TABLE, {"test_lake": "test_water[lake]", "test_river": "test_water[river]"}),
    "merged numbers": (FIVE + SIX, numbered("big", [6, 5]), {"test_five": "test_big[5]", "test_six": "test_big[6]"}),
    "into an older test": (numbered("n", [1]) + SIX, numbered("n", [1, 6]), {"test_six": "test_n[6]"}),
    "with its own id": (SIX, numbered("n", '[1, pytest.param(6, id="last")]'), {"test_six": "test_n[last]"}),
    "split numbers": (
        numbered("n", [5, 6], ', ids=["a", "b"]'),
        SIX + FIVE,
        {"test_n[a]": "test_five", "test_n[b]": "test_six"},
    ),
}


@pytest.mark.parametrize(("before", "after", "moves"), REGROUPED.values(), ids=REGROUPED)
def test_the_printed_commands_take_each_recording_to_its_row(before, after, moves):
    start(before, moves)
    result = hook({A: after})
    assert (result.status, tapes()) == (1, {f"test_a/{old}" for old in moves})
    obey_every_move(result)
    assert {recorded_for(new): new for new in moves.values()} == moves
    assert is_settled()


def test_a_recording_that_was_moved_to_a_successor_does_not_free_the_others():
    start(numbered("n", [5, 6]), ["test_n[5]", "test_n[6]"])
    obey(hook({A: 'def test_all():\n    for n in (5, 6):\n        assert ask(n) == f"Answer {n}"\n'}), "reccli mv")
    git("add", "-A")
    assert (hook().status, tapes()) == (1, {"test_a/test_all", "test_a/test_n[6]"})


@pytest.mark.parametrize(("source", "name"), [(LAKE, "test_lake"), (TABLE, "test_water[lake]")])
def test_a_test_that_an_unrelated_one_replaces_is_plainly_dead(source, name):
    start(source, [name])
    assert hook({A: "def test_billing():\n    assert total([1, 2]) == 3\n"}).status == 1
    assert tapes() == set()


@pytest.mark.parametrize("modules", [{A: STAYS + POND}, {A: STAYS, B: LAKE}], ids=["unstaged", "untracked"])
def test_a_move_that_is_not_in_the_commit_is_no_proof(modules):
    start()
    for name, source in modules.items():
        save(name, source)
    assert (hook().status, tapes()) == (1, {"test_a/test_lake"})


def test_a_renamed_module_takes_its_renamed_tests_along_and_leaves_the_dead():
    padding = "".join(f"CONSTANT_{number} = {number}\n" for number in range(30))
    start(padding + LAKE + "def test_dead():\n    other()\n", ["test_lake", "test_dead"])
    git("mv", A, B)
    result = hook({B: STAYS + padding + POND})
    assert tapes() == {"test_b/test_stays", "test_b/test_pond"}
    obey(result, "git add")
    assert is_settled()


def test_an_older_file_with_the_new_name_is_not_overwritten():
    start(LAKE, ["test_lake", "test_pond"])
    before = snapshot("tests/cassettes")
    result = hook({A: POND})
    assert "is taken" in result.err
    assert (result.status, snapshot("tests/cassettes")) == (1, before)


def test_a_test_that_was_recorded_again_keeps_its_new_recording():
    start()
    new = tape("test_pond").read_bytes()
    result = hook({A: POND})
    assert (tapes(), Path("tests/cassettes/test_a/test_pond.yaml").read_bytes()) == ({"test_a/test_pond"}, new)
    obey(result, "git add")
    assert is_settled()


def test_a_dry_run_moves_nothing():
    start()
    git("add", save(A, STAYS + POND))
    result = reccli("prune", "--hook", "--dry-run")
    assert "would rename" in result.out
    assert (result.status, tapes()) == (1, {"test_a/test_lake"})


def test_a_move_that_was_left_unstaged_stops_the_commit_again():
    start()
    hook({A: POND})
    again = hook()
    assert again.status == 1
    obey(again, "git add")
    assert is_settled()


def test_a_deletion_is_not_committed_without_its_untracked_successor():
    start()
    save(A, STAYS + "def test_pond():\n    other()\n")
    reccli("mv", f"{A}::test_lake", f"{A}::test_pond")
    git("add", "-u")
    result = hook()
    assert result.status == 1
    obey(result, "git add")
    assert is_settled()


def test_an_unrelated_untracked_recording_does_not_stop_a_deletion():
    start()
    git("rm", "tests/cassettes/test_a/test_lake.yaml")
    tape("test_draft")
    assert hook({A: ""}) == (0, "", "")


def test_a_first_commit_passes():
    save(A, STAYS)
    tape("test_stays")
    git("init", "-q")
    git("add", "-A")
    assert hook() == (0, "", "")


def test_a_merge_carries_what_the_other_side_recorded_under_the_old_name():
    start(ROWS + LAKE, ["test_lake[1]"])
    git("checkout", "-qb", "other")
    tape("test_lake[2]")
    commit_all()
    git("checkout", "-q", "main")
    hook({A: ROWS + POND})
    commit_all()
    git("merge", "--no-commit", "other")
    assert (hook().status, tapes()) == (1, {"test_a/test_pond[1]", "test_a/test_pond[2]"})


def test_a_cassette_without_a_modules_folder_follows():
    save(A, STAYS + LAKE)
    tape("test_lake", "tests/cassettes")
    commit_all()
    assert (hook({A: POND}).status, tapes()) == (1, {"test_pond"})


@pytest.mark.parametrize("folder", [".", "one"])
def test_only_the_right_package_of_a_monorepo_follows(folder):
    for package in ("one", "two"):
        save(f"{package}/{A}", STAYS + LAKE)
        tape("test_lake", f"{package}/tests/cassettes/test_a")
        record(llama_stack(completion("Ohrid"), test_id=f"{A}::test_lake"), f"{package}/tests/recordings")
    commit_all()
    untouched = snapshot("two")
    assert hook({f"one/{A}": STAYS + POND}, cwd=folder).status == 1
    assert tapes("one/tests/cassettes") == {"test_a/test_pond"}
    (moved,) = Path("one/tests/recordings").iterdir()
    assert f'"{A}::test_pond"' in moved.read_text()
    assert snapshot("two") == untouched


def test_a_helpers_own_rule_spares_the_hook_from_reading_any_cassette():
    save("tests/helper.py", "def use(path):\n    return vcr.use_cassette(path)\n")
    save("tests/cassettes/test_gone.yaml", "interactions:\n- request:\n    body: [broken")
    assert hook() == (0, "", "")


@pytest.mark.parametrize(("old", "new", "module"), [(A, B, B), ("tests", "checks", "checks/test_a.py")])
def test_files_that_store_their_tests_id_follow_a_renamed_module_or_folder(old, new, module):
    save(A, STAYS + LAKE)
    record(llama_stack(completion("Ohrid"), test_id=f"{A}::test_lake"))
    commit_all()
    git("mv", old, new)
    obey(hook(), "git add")
    assert [row["test_id"] for row in reccli("ls", "--json").rows] == [f"{module}::test_lake"]
    assert is_settled()
    assert reccli("check", "--select", "key-mismatch", "--select", "unreachable").status == 0
