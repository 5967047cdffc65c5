"""The pages, in a real browser."""

import html
import json
import os
import re
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tests.support import SKY, chunk, completion, llama_stack, needs, prompt, reccli, run, save, token

pytestmark = needs("chromium")

HOSTILE = '</span><script>document.title="run"</script><img src="/leak"><b a=\'"'

# The page forbids scripts, so it is examined from a frame around it.
PROBE = """<!doctype html><link rel="icon" href="data:,">
<iframe src="page.html" width="1100" height="900"></iframe><pre></pre>
<script>onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  const token = all(".token")[0];
  const tip = () => frames[0].getComputedStyle(token, "::after").content;
  const before = tip();
  token.focus();
  document.querySelector("pre").textContent = JSON.stringify({
    tips: [before, tip()],
    replies: all(".reply").map(reply => reply.textContent),
    places: all(".reply").map(reply => reply.getBoundingClientRect()),
    parting: all(".token.parting").map(token => token.textContent),
    shades: [...new Set(all(".token").map(token => frames[0].getComputedStyle(token).backgroundColor))],
    lines: all("polyline").map(line => line.points.length),
    injected: all("script, img, b").length,
  });
}</script>"""

GRID_PROBE = """<!doctype html><link rel="icon" href="data:,">
<iframe src="page.html" width="1100" height="900"></iframe><pre></pre>
<script>onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  const shownAfter = (selector, value, event) => {
    all(selector)[0].value = value;
    all(selector)[0].dispatchEvent(new Event(event));
    return all(".row").filter(row => row.offsetHeight).map(row => row.firstChild.textContent);
  };
  const found = {
    faults: shownAfter("select", "has-fault", "change"),
    differences: shownAfter("select", "has-difference", "change"),
    both: shownAfter("input", "<SCRIPT>", "input"),
  };
  all(".row:not([hidden]) .cell")[2].click();
  document.querySelector("pre").textContent = JSON.stringify({
    ...found,
    open: all("dialog")[0].open,
    answers: all("dialog .answer").map(answer => answer.textContent),
    titles: all("dialog h2").map(title => title.textContent),
    injected: all("main script, img, b").length,
    title: page.title,
  });
}</script>"""


@pytest.fixture
def browse(tmp_path):
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    def load(probe=PROBE):
        save("probe.html", probe)
        flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-sync"]
        flags += ["--disable-component-update", "--no-proxy-server", f"--user-data-dir={tmp_path / 'profile'}"]
        flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        dom = run("chromium", *flags, "--dump-dom", f"http://127.0.0.1:{server.server_port}/probe.html").out
        assert requests == ["/probe.html", "/page.html"]
        return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom, re.DOTALL)[1]))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield load
        server.shutdown()


def test_recorded_text_stays_text_and_focus_shows_alternatives(browse):
    events = [chunk(HOSTILE, logprobs=[token(HOSTILE, -0.1, [("<i>", -2.0)])], finish="stop")]
    assert reccli("show", "--html", "page.html", save("a", llama_stack(events, prompt(HOSTILE), HOSTILE))).status == 0
    page = browse()
    assert page["replies"] == [HOSTILE]
    assert page["injected"] == 0
    assert page["tips"][0] == "none"
    assert "13.5%" in page["tips"][1]


def test_the_grid_filters_searches_and_opens_a_cell(browse):
    for side, texts in {"a": ["Six"] * 3, "b": ["Six", "", "Six"], "c": ["Six", "Six", HOSTILE]}.items():
        for number, text in enumerate(texts):
            save(f"{side}/{number}.json", llama_stack(completion(text), prompt(f"Port {number}")))
    reccli("diff", "--summary", "a", "b", "c", "--html", "page.html")
    assert browse(GRID_PROBE) == {
        "faults": ["Port 1"],
        "differences": ["Port 1", "Port 2"],
        "both": ["Port 2"],
        "open": True,
        "answers": ["Six", HOSTILE],
        "titles": ["A · a", "C · c"],
        "injected": 0,
        "title": "reccli diff",
    }


def test_models_stand_side_by_side_with_the_parting_token_marked(browse):
    a = save("a.json", SKY.read_bytes())
    b = save("a-name-that-wraps-" * 10 + ".json", SKY.with_name("sky.135m-q4_0.json").read_bytes())
    assert reccli("diff", "--html", "page.html", a, b).status == 1
    page = browse()
    left, right = page["places"]
    assert left["top"] == right["top"]
    assert left["right"] < right["left"]
    assert page["parting"] == [" appears", " is"]
    assert page["lines"] == [32, 24]
    assert len(page["shades"]) == 3
