"""Fixtures for two kinds of test: those that start a program (`clscope`), and those that use pyopencl in this process
(`context`, `queue`, `findings`)."""

import os
import subprocess
import tempfile
from pathlib import Path

import pyopencl as cl
import pytest
from hypothesis import settings

from support import KERNEL_CONFIGURATIONS, LIBRARY, ROOT, clean_environment, forget_findings
from support.launcher import Launcher, read_findings

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("repeatable")


OVERRUN = """
    kernel void shift(global int* a) {
        a[get_global_id(0) + 1] = 1;
    }
"""


def pytest_addoption(parser):
    parser.addoption(
        "--configuration",
        default="auto-check",
        help=f"ENGINE-MODE of the device in this process, such as {', '.join(KERNEL_CONFIGURATIONS)}",
    )


def pytest_configure(config):
    scratch = tempfile.TemporaryDirectory(prefix="clscope-tests-")
    config.add_cleanup(scratch.cleanup)
    engine, mode = config.getoption("configuration").split("-")
    for name in os.environ.keys() - clean_environment().keys():
        if not name.startswith("PYTEST_"):
            del os.environ[name]
    os.environ.update(
        OCL_ICD_VENDORS=str(LIBRARY),
        XDG_CACHE_HOME=scratch.name,
        CLSCOPE_ENGINE=engine,
        CLSCOPE_MODE=mode,
        CLSCOPE_REPORT=str(Path(scratch.name, "findings.jsonl")),
        # numpy's idle threads would spin in every script.
        OPENBLAS_NUM_THREADS="1",
    )


@pytest.fixture
def clscope(tmp_path):
    return Launcher(tmp_path)


@pytest.fixture(scope="module")
def module_clscope(tmp_path_factory):
    """For one run that several tests look at."""
    return Launcher(tmp_path_factory.mktemp("module"))


@pytest.fixture(scope="session")
def compile_program(tmp_path_factory):
    """Compiles a C or C++ file, and gives the result's path. Without flags it is linked to the OpenCL loader."""

    def compile_(source, *flags):
        output = tmp_path_factory.mktemp("program") / source.stem
        compiler = "clang-22" if source.suffix == ".c" else "clang++-22"
        subprocess.run([compiler, "-g", source, "-o", output, *(flags or ["-lOpenCL"])], check=True)
        return output

    return compile_


@pytest.fixture(scope="session")
def host(compile_program):
    """A C program that runs the kernels of a file. It starts much sooner than Python does."""
    return compile_program(ROOT / "tests/tools/programs/host.c")


@pytest.fixture
def buggy(clscope, host):
    """A command whose kernel `shift` writes past its buffer, on line 2 of shift.cl."""
    clscope.write("shift.cl", OVERRUN)
    return [host, "shift.cl"]


@pytest.fixture
def correct(clscope, host):
    clscope.write("fill.cl", "kernel void fill(global int* a) { a[get_global_id(0)] = 1; }")
    return [host, "fill.cl"]


@pytest.fixture(scope="session")
def context():
    return cl.Context(cl.get_platforms()[0].get_devices())


@pytest.fixture(scope="session")
def queue(context):
    return cl.CommandQueue(context)


@pytest.fixture
def findings():
    """A function that gives the findings made in this process since the test began or it was last called."""
    report = Path(os.environ["CLSCOPE_REPORT"])

    def take():
        found = read_findings(report)
        report.unlink(missing_ok=True)
        return found

    forget_findings()
    take()
    return take


@pytest.fixture(autouse=True)
def _kernels_are_silent(request):
    """A kernel test fails on any finding that it did not take from `findings`."""
    if not request.node.get_closest_marker("kernel"):
        yield
        return
    take = request.getfixturevalue("findings")
    yield
    assert take() == []
