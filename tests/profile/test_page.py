"""The page of a profile. The tests in a browser run where Chromium is installed."""

import html
import json
import re
import shutil
from html.parser import HTMLParser

import pytest
from jobs import wait_until
from profiles import PROFILED, profile_of

HOSTILE = "</script><script>document.title='ran'</script><!--\"&"
BROWSER = shutil.which("chromium")
needs_browser = pytest.mark.skipif(BROWSER is None, reason="Chromium is not installed")


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += [name for name, _ in attributes]

    def handle_data(self, data):
        self.texts.append(data)


def hostile_profile(shell):
    (shell.folder / "<script>").symlink_to(PROFILED)
    shell.environment["name"] = HOSTILE
    return profile_of(shell, "-n 3 './<script>' kinds \"$name\" $'\\xff\\n'")


def as_drawn(shell):
    """The browser can resolve no name, so it reaches nothing."""
    result = shell.run(
        f"HOME=$PWD {BROWSER} --headless --no-sandbox --disable-gpu --disable-crash-reporter "
        "--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' "
        "--enable-logging=stderr --dump-dom file://$PWD/out.html"
    )
    wait_until(lambda: shell.processes() == [])
    assert ":CONSOLE" not in result.stderr
    assert '<body data-drawn="yes">' in result.stdout
    return result.stdout


def test_names_reach_the_page_only_as_data(shell):
    profile = hostile_profile(shell)
    assert profile["command"] == f"./<script> kinds {HOSTILE} \ufffd\n"
    assert HOSTILE in [comm["name"] for comm in profile["communicators"]]

    text = (shell.folder / "out.html").read_text(encoding="utf-8")
    page = Page(text)
    assert page.tags.count("script") == 2
    (data,) = (part for part in page.texts if part.startswith('{"format"'))
    assert "<" not in data
    assert json.loads(data) | {"summary": profile["summary"]} == profile
    assert not {"src", "href"} & set(page.attributes)
    assert "default-src 'none'" in text
    assert not re.search(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|https?:", text)


@needs_browser
def test_a_browser_shows_names_as_text(shell):
    hostile_profile(shell)
    drawn = as_drawn(shell)
    assert Page(drawn).tags.count("script") == 2
    assert "<title>MPI profile: ./&lt;script&gt; kinds" in drawn
    assert f'<td class="code">{html.escape(HOSTILE, quote=False)}</td>' in drawn


@needs_browser
def test_a_browser_draws_a_thousand_ranks_in_groups(shell):
    profile = profile_of(shell, f"-n 1024 {PROFILED} ring")
    assert profile["traffic"]["ranks_per_group"] == 1
    drawn = as_drawn(shell)
    assert "<b>1,024</b>ranks on 1 host" in drawn
    assert "with 4 ranks to a row and column" in drawn
