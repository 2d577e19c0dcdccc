"""Runs the scripts in tests/cases. One with a line marked `BUG KIND` must be reported there, and for nothing else."""

import re
import runpy

import pytest
from checked_launches import only_when_checked

from support import ROOT

pytestmark = [pytest.mark.kernel, only_when_checked]


@pytest.mark.parametrize("script", sorted((ROOT / "tests" / "cases").glob("*.py")), ids=lambda path: path.stem)
def test_script_is_judged_rightly(script, findings):
    runpy.run_path(str(script))

    found = findings()
    marker = re.search(r"BUG ([a-z-]+)", script.read_text())
    assert {finding["kind"] for finding in found} == ({marker[1]} if marker else set())
    assert not marker or any(marker[0] in finding["location"]["text"] for finding in found)
