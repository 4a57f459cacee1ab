"""The manual's links lead somewhere, and the messages that it quotes exist."""

import re

import pytest

from manual import PAGES
from trees import SOURCE


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), flags=re.M)
    return {re.sub(r"[^-\w ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), (name, anchor)


def test_the_readme_names_every_page():
    readme = (SOURCE / "README.md").read_text()
    assert [
        page.name for page in SOURCE.glob("docs/*.md") if f"(docs/{page.name})" not in readme
    ] == []


def test_the_messages_under_troubleshooting_are_in_the_source():
    source = "".join(path.read_text() for path in SOURCE.glob("src/**/*.cpp"))
    source = re.sub(r'"\s*\n\s*"', "", source)
    table = (SOURCE / "docs/troubleshooting.md").read_text().partition("## By message")[2]
    messages = re.findall(r"^\| `([^`]+)`", table, flags=re.M)
    # Less what is filled in.
    pieces = [
        piece.strip(" ()")
        for text in messages
        for piece in re.split(r"rank …|…|SIG\w+|MPI_ERR_|\bat\b", text)
    ]
    assert len(messages) > 10 and [piece for piece in pieces if piece not in source] == []
