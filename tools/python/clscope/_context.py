"""Contexts on the clscope device, and the mode of their launches."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from clscope._library import Mode, library, override_mode

if TYPE_CHECKING:
    import pyopencl


def create_context() -> pyopencl.Context:
    """Makes a context on the clscope device, whichever platforms the OpenCL loader knows."""
    # pytest imports this package in every run, so whatever is slow to import waits until it is needed.
    import pyopencl

    handle = library().clscope_platform()
    if not handle:
        raise RuntimeError("a CLSCOPE_* variable has a bad value; the error was printed on stderr")
    return pyopencl.Context(pyopencl.Platform.from_int_ptr(handle).get_devices())


@contextmanager
def launching_in(mode: Mode) -> Iterator[None]:
    outer = override_mode(mode)
    try:
        yield
    finally:
        override_mode(outer)


@contextmanager
def debug() -> Iterator[None]:
    """Stops in the first kernel that this thread launches in the block, then at breakpoints and findings."""
    library().clscope_stop_at_next_launch(True)
    with launching_in(Mode.DEBUG):
        yield


@contextmanager
def fast() -> Iterator[None]:
    """Runs the kernels that this thread launches in the block at full speed, with no checks."""
    with launching_in(Mode.FAST):
        yield


def set_trace() -> None:
    """Enters pdb, where `step` on a line that launches a kernel goes into the kernel."""
    from clscope._pdb import KernelPdb

    KernelPdb().set_trace(sys._getframe(1))
