"""`show --full` prints what a request offered."""

import html
from pathlib import Path

from tests.diff.test_scorecard import FORMAT, TOOLS
from tests.support import completion, llama_stack, prompt, reccli, save


def test_only_full_shows_the_tools_and_the_schema():
    file = save("a.json", llama_stack(completion("{}"), prompt(tools=TOOLS, response_format=FORMAT)))
    tools, _, schema = reccli("show", "--full", file).out.partition("\nschema\n")
    assert '"name": "halve"' in tools
    assert '"required": ["x"]' in schema
    assert '"required"' not in reccli("show", file).out


def test_a_full_page_has_them_too():
    file = save("a.json", llama_stack(completion("{}"), prompt(tools=TOOLS, response_format=FORMAT)))
    reccli("show", "--full", "--html", "page.html", file)
    tools, _, schema = html.unescape(Path("page.html").read_text("utf-8")).partition(">schema<")
    assert '"name": "halve"' in tools
    assert '"required": ["x"]' in schema
