"""Each example of docs/checks.md gives the finding in its comment, and its fix gives none."""

import re
import sys
from pathlib import Path

import pytest
from pages import PAGES, blocks

EXAMPLES = {block.heading: block for block in blocks("docs/checks.md") if block.language == "diff"}
KINDS = re.findall(r"^\| \[`([a-z-]+)`\]", PAGES["docs/checks.md"], re.MULTILINE)


# pyopencl releases every object, so it cannot show a leak.
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "leak"])
def test_the_bug_is_found_and_the_fix_is_silent(clscope, kind):
    bug, fix = EXAMPLES[kind].sides()
    flags = ["--timeout", "2", "--threads", "1"] if kind == "hang" else []
    run = clscope.run([sys.executable, Path(__file__).with_name("run_fragments.py"), fix, bug], *flags)
    assert (run.stdout.split(), run.kinds) == (["0", "1"], [kind]), run.stderr
    assert re.search(r"(?://|#) (.*)", bug)[1] in run.findings[0]["message"]
