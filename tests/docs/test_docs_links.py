"""Every relative link and anchor resolves, and every page is linked to."""

import re

from pages import FENCE, PAGES, headings

from support import ROOT

LINKS = [(page, link) for page, text in PAGES.items() for link in re.findall(r"\]\(([^):]+)\)", FENCE.sub("", text))]


def file_of(page, link):
    path = link.partition("#")[0]
    return ((ROOT / page).parent / path).resolve() if path else ROOT / page


def resolves(page, link):
    file, anchor = file_of(page, link), link.partition("#")[2]
    if not anchor or not file.exists():
        return file.exists()
    return anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings(file.read_text())]


def test_links_resolve():
    assert [f"{page}: {link}" for page, link in LINKS if not resolves(page, link)] == []


def test_every_page_can_be_reached():
    linked = {file_of(page, link) for page, link in LINKS}
    assert [page for page in PAGES if page.startswith("docs/") and ROOT / page not in linked] == []
