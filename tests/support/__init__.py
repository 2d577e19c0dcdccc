"""What the tests share: where the build is, and how to run programs on it."""

import ctypes
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD_DIR", ROOT / "build")).resolve()
LAUNCHER = BUILD / "bin" / "clscope"
LIBRARY = BUILD / "lib" / "libclscope.so"
PYTHON_PACKAGES = BUILD / "lib" / "python3" / "dist-packages"
FINDINGS_STATUS = 86

# Settings are per process, so the tests marked `kernel` are run once for each of these ENGINE-MODE pairs.
KERNEL_CONFIGURATIONS = ("jit-fast", "jit-check", "interpreter-check")


def forget_findings():
    """Lets this process report again what it has reported before."""
    ctypes.CDLL(str(LIBRARY)).clscope_forget_findings()


def clean_environment():
    """This process's environment, less whatever chooses or configures an OpenCL platform."""
    prefixes = ("CLSCOPE_", "OCL_ICD_", "PYOPENCL_", "PYTEST_", "NO_COLOR")
    return {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}
