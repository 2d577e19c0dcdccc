import subprocess
from pathlib import Path

import pytest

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
