import subprocess
import sys
from pathlib import Path

import pexpect
import pytest

from support.launcher import TIME_LIMIT

OVERRUN = """
    kernel void shift(global int* a) {
        a[get_global_id(0) + 1] = 1;
    }
"""


@pytest.fixture(scope="session")
def programs():
    return Path(__file__).with_name("programs")


@pytest.fixture(scope="session")
def host(programs, tmp_path_factory):
    """A C program that runs the kernels of a file. It starts much sooner than Python does."""
    executable = tmp_path_factory.mktemp("host") / "host"
    subprocess.run(["clang-22", "-g", programs / "host.c", "-lOpenCL", "-o", executable], check=True)
    return executable


@pytest.fixture
def buggy(clscope, host):
    """A command whose kernel `shift` writes past its buffer, on line 2 of shift.cl."""
    clscope.write("shift.cl", OVERRUN)
    return [host, "shift.cl"]


@pytest.fixture
def correct(clscope, host):
    clscope.write("fill.cl", "kernel void fill(global int* a) { a[get_global_id(0)] = 1; }")
    return [host, "fill.cl"]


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
