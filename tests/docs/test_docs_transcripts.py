"""Follows each page that has a transcript, from top to bottom, in a copy of examples/. Its fenced blocks mean:

console   type what follows each prompt on a terminal, and see the rest; `...` stands for anything
python    save it under the name in its first line
c         an excerpt of one of the files
diff      a change to make in one of the files
"""

import doctest
import os
import re
import shutil
import sys
from pathlib import Path

import pexpect
import pytest
from pages import PAGES, blocks

from support import LAUNCHER, ROOT
from support.launcher import TIME_LIMIT

PROMPTS = ("(clscope) ", "(Pdb) ", "$ ")
TYPED = re.compile(f"^({'|'.join(map(re.escape, PROMPTS))})(.*)\n", re.MULTILINE)


class Reader:
    def __init__(self, clscope):
        self.clscope = clscope
        self.program = None
        shutil.copytree(ROOT / "examples", clscope.folder, dirs_exist_ok=True)
        path = [str(LAUNCHER.parent), str(Path(sys.executable).parent), os.environ["PATH"]]
        self.environment = clscope.environment | {"PATH": os.pathsep.join(path), "TERM": "xterm", "NO_COLOR": "1"}

    def console(self, block):
        before, *parts = TYPED.split(block.text)
        assert before == ""
        for prompt, line, shown in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            seen = self.start(line) if prompt == "$ " else self.answer(prompt, line)
            expected = shown.rstrip("\n").replace("...\n", "...").replace("\n...", "...")
            if not doctest.OutputChecker().check_output(expected, seen.rstrip("\n"), doctest.ELLIPSIS):
                pytest.fail(f"after '{line}' the page shows\n{shown}but the terminal shows\n{seen}")

    def python(self, block):
        self.clscope.write(re.match(r"# (\w+\.py)\n", block.text)[1], block.text)

    def c(self, block):
        self.file_holding(block.text)

    def diff(self, block):
        before, after = block.sides()
        file = self.file_holding(before)
        file.write_text(file.read_text().replace(before, after))

    def file_holding(self, text):
        (file,) = [file for file in self.clscope.folder.glob("*.py") if text in file.read_text()]
        return file

    def start(self, command):
        self.close()
        place = {"cwd": self.clscope.folder, "env": self.environment, "dimensions": (24, 120)}
        self.program = pexpect.spawn("sh", ["-c", command], encoding="utf-8", timeout=TIME_LIMIT, **place)
        return self.read()

    def answer(self, prompt, line):
        assert self.program.after == prompt
        self.program.sendline(line)
        return self.read().removeprefix(line + "\n")

    def read(self):
        self.program.expect_exact([*PROMPTS[:-1], pexpect.EOF])
        return self.program.before.replace("\r\n", "\n")

    def close(self):
        if self.program:
            self.program.close(force=True)


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if "```console" in text])
def test_the_page_shows_what_happens(clscope, page):
    reader = Reader(clscope)
    actions = {"console": reader.console, "python": reader.python, "c": reader.c, "diff": reader.diff}
    try:
        for block in blocks(page):
            if block.language in actions:
                actions[block.language](block)
    finally:
        reader.close()
