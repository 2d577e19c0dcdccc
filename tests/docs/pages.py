"""The manual's pages, and the fenced blocks in them."""

import re
from dataclasses import dataclass

from support import ROOT

FILES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
PAGES = {str(file.relative_to(ROOT)): file.read_text() for file in FILES}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```\n", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    heading: str
    language: str
    text: str

    def sides(self):
        """A diff's text before and after."""
        lines = self.text.splitlines(keepends=True)
        return ["".join(line[1:] for line in lines if line[0] in marks) for marks in (" -", " +")]


def headings(text):
    return re.findall(r"^#+ (.*)", FENCE.sub("", text), re.MULTILINE)


def blocks(page):
    text = PAGES[page]
    return [Block(headings(text[: fence.start()])[-1], *fence.groups()) for fence in FENCE.finditer(text)]
