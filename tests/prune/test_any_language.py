"""Evidence from access times, for tests in any language."""

import os
import shlex
import shutil
import sys
import time
from pathlib import Path

import pytest

from tests.support import cassette, commit_all, completion, git, interaction, posix_only, reccli, run, save

pytestmark = posix_only

RUBY_SUITE = """
require "json"
require "net/http"
require "webmock"
require "vcr"

VCR.configure do |config|
  config.cassette_library_dir = "spec/tapes"
  config.hook_into :webmock
  config.default_cassette_options = { record: ENV.fetch("RECORD", "none").to_sym }
end
server = URI("http://127.0.0.1:9/v1/chat/completions")
if ENV["RECORD"]
  message = { role: "assistant", content: "Six." }
  body = JSON.dump(object: "chat.completion", choices: [{ index: 0, message: message, finish_reason: "stop" }])
end
ARGV.each do |name|
  VCR.use_cassette(name) do
    if ENV["RECORD"]
      request = VCR::Request.new(:post, server.to_s, "{}", {})
      response = VCR::Response.new(VCR::ResponseStatus.new(200, "OK"), {}, body, nil)
      VCR.record_http_interaction(VCR::HTTPInteraction.new(request, response))
    else
      abort "wrong reply" unless Net::HTTP.post(server, "{}").body.include?("Six.")
    end
  end
end
"""


@pytest.fixture(autouse=True)
def working_access_times(isolated):
    canary = Path(save("canary", "x"))
    os.utime(canary, (1, 100))
    canary.read_bytes()
    if canary.stat().st_atime == 1:
        pytest.skip("needs access times")
    canary.unlink()


def save_tapes(*names):
    return [save(f"tapes/{name}.yaml", cassette(interaction(completion("Six.")))) for name in names]


def judged(result):
    return {Path(row["file"]).stem: (row["verdict"], row["unread"]) for row in result.rows}


def test_a_run_of_ruby_vcr_shows_what_to_look_at_and_deletes_nothing():
    if not shutil.which("ruby") or run("ruby", "-rvcr", "-rwebmock", "-e", "").status:
        pytest.skip("needs Ruby with the vcr and webmock gems")
    save("spec/suite.rb", RUBY_SUITE)
    names = ["chat plain", "chat dead", "azure/chat", "azure/tools/call"]
    assert run("ruby", "spec/suite.rb", *names, env={"RECORD": "all"}).status == 0
    commit_all()

    result = reccli("prune", "--run", "ruby spec/suite.rb 'chat plain'", "--delete", "--force")
    files, folders, summary, *_ = result.out.split("\n\n")
    assert files.startswith("1 recording not read by this run")
    assert files.splitlines()[-1].split()[0] == "spec/tapes/chat_dead.yml"
    assert folders.splitlines()[1:] == ["  spec/tapes/azure/  2 files"]
    assert summary == "0 unused, 1 used, 3 unknown"
    assert result.status == 0
    assert "failed" not in result.err
    assert run("git", "status", "--porcelain").out == ""


def test_trace_files_keep_what_was_read_and_any_read_wins():
    save_tapes("a", "b", "c")
    assert "1 recording opened" in reccli("trace", "-o", "a.json", "--", "cat", "tapes/a.yaml").err
    reccli("trace", "-o", "b.json", "--", "cat", "tapes/b.yaml")
    save_tapes("new")
    assert judged(reccli("prune", "--trace", "a.json", "--trace", "b.json", "--json")) == {
        "a": ("used", False),
        "b": ("used", False),
        "c": ("unknown", True),
        "new": ("unknown", False),
    }


def test_a_file_that_a_pytest_test_reads_through_another_program_is_used():
    save(
        "test_a.py",
        "import os\ndef test_one(): os.system('cat cassettes/*/test_one.*')\ndef test_two(): open('tapes/a.yaml')",
    )
    save_tapes("a")
    for name in ("test_one", "test_two"):
        save(f"cassettes/test_a/{name}.yaml", cassette(interaction(completion("Six."))))
    found = judged(reccli("prune", "--run", f"{shlex.quote(sys.executable)} -m pytest", "--json"))
    assert (found["test_one"][0], found["test_two"][0]) == ("used", "unused")


def test_a_run_leaves_no_change_for_git_or_make_and_git_is_no_reader():
    tapes = save_tapes("a", "b")
    for tape in tapes:
        os.utime(tape, ns=(0, 1_700_000_000_123_456_789))
    commit_all()
    time.sleep(1.1)  # git compares whole seconds
    result = reccli("prune", "--run", "git status && cat tapes/a.yaml", "--json", env={"GIT_OPTIONAL_LOCKS": "0"})
    assert judged(result) == {"a": ("used", False), "b": ("unknown", True)}
    assert {os.stat(tape).st_mtime_ns for tape in tapes} == {1_700_000_000_123_456_789}
    git("diff-index", "--quiet", "HEAD")


def test_git_settings_in_the_environment_still_reach_the_command():
    save_tapes("a")
    settings = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "tide.level", "GIT_CONFIG_VALUE_0": "low"}
    assert reccli("trace", "-o", "t.json", "--", "git", "config", "tide.level", env=settings).out == "low\n"


@pytest.mark.parametrize(
    ("command", "warning"),
    [
        ("true", "no recording was read"),
        ("cat tapes/*", "every recording was read"),
        ("cat tapes/a.yaml; exit 3", "failed with status 3"),
        ("cat tapes/a.yaml", None),
    ],
)
def test_a_run_that_may_mislead_says_so(command, warning):
    save_tapes("a", "b")
    traced = reccli("trace", "-o", "t.json", "--", "sh", "-c", command)
    for said in (traced.err, reccli("prune", "--trace", "t.json").err):
        warnings = [
            line for line in said.splitlines() if "warning" in line and "proves" not in line and "prove " not in line
        ]
        assert [warning in line for line in warnings] == ([True] if warning else [])


def test_a_device_without_access_times_is_reported_and_calls_nothing_unread():
    save_tapes("a", "b")
    os.mkdir("mounted")
    mount = "mount -t tmpfs -o noatime none mounted"
    if not shutil.which("unshare") or run("unshare", "-rm", "sh", "-c", mount).status:
        pytest.skip("needs a mount namespace")
    prune = "reccli prune --json --run 'cat tapes/a.yaml'"
    result = run("unshare", "-rm", "sh", "-c", f"{mount} && cp tapes/a.yaml mounted/c.yaml && {prune}")
    assert judged(result) == {"a": ("used", False), "b": ("unknown", True), "c": ("unknown", False)}
    assert "access times do not work for 1 recording" in result.err
