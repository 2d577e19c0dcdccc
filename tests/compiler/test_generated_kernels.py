"""Random correct kernels give the interpreter's bits in every kind of compiled code, and no finding."""

from pathlib import Path
from sys import executable

import pytest

GENERATOR = Path(__file__).with_name("kernel_generator.py")
KERNELS = 8
HOST_FLAGS = Path("/proc/cpuinfo").read_text().split()

STYLES = {
    "scalar": (["--fast"], 1),
    "chosen": (["--fast"], 0),
    "4 lanes": (["--fast"], 4),
    "32 lanes": (["--fast"], 32),
    "SSE": (["--fast", "--target-cpu", "x86-64"], 0),
    "AVX2": (["--fast", "--target-cpu", "x86-64-v3"], 0),
    "checked": ([], 0),
}


def digests(clscope, first, count, *flags, lanes=0):
    environment = {"CLSCOPE_VECTOR_WIDTH": str(lanes), "PYOPENCL_NO_CACHE": "1"}
    run = clscope.run([executable, GENERATOR, first, count], *flags, env=environment)
    assert (run.status, run.findings) == (0, []), run.stderr
    return run.stdout.splitlines()


@pytest.fixture(scope="module")
def interpreted(module_clscope):
    return digests(module_clscope, 0, KERNELS * len(STYLES), "--fast", "--engine", "interpreter")


@pytest.mark.parametrize("style", STYLES)
def test_compiled_code_agrees_with_the_interpreter(clscope, interpreted, style):
    if style == "AVX2" and "avx2" not in HOST_FLAGS:
        pytest.skip("this processor has no AVX2")
    flags, lanes = STYLES[style]
    first = list(STYLES).index(style) * KERNELS
    compiled = digests(clscope, first, KERNELS, "--engine", "jit", *flags, lanes=lanes)
    assert compiled == interpreted[first : first + KERNELS]
