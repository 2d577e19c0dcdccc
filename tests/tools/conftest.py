import sys
from pathlib import Path

import pexpect
import pytest

from support.launcher import TIME_LIMIT


@pytest.fixture(scope="session")
def programs():
    return Path(__file__).with_name("programs")


@pytest.fixture
def kernels(clscope, programs):
    """Puts kernels.py beside the test's scripts, where the only platform that the loader knows is PoCL."""
    clscope.write("kernels.py", (programs / "kernels.py").read_bytes())
    clscope.environment["OCL_ICD_VENDORS"] = "pocl.icd"


@pytest.fixture
def terminal(clscope):
    """Starts Python on a terminal of its own."""

    def start(*arguments):
        environment = clscope.environment | {"NO_COLOR": "1"}
        child = pexpect.spawn(sys.executable, list(arguments), env=environment, cwd=clscope.folder, encoding="utf-8")
        child.timeout = TIME_LIMIT
        return child

    return start
