"""pdb, with a way into kernels."""

from __future__ import annotations

import functools
import os
import pdb
from types import FrameType
from typing import Any

from clscope._library import Mode, library, override_mode


@functools.cache
def is_pyopencl_code(file: str) -> bool:
    return bool(library().clscope_is_pyopencl_code(os.fsencode(file)))


def runs_for_pyopencl(frame: FrameType | None) -> bool:
    """Whether the frame is pyopencl's or its generated code's, or was called by one of those, as numpy's are."""
    while frame is not None and not is_pyopencl_code(frame.f_code.co_filename):
        frame = frame.f_back
    return frame is not None


class KernelPdb(pdb.Pdb):
    """`step` passes through pyopencl's Python code, and any launch on the way stops at the kernel's first line."""

    def __init__(self) -> None:
        super().__init__()
        self._mode_before_step: Mode | None = None

    def stop_here(self, frame: FrameType) -> bool:
        return not runs_for_pyopencl(frame) and super().stop_here(frame)

    def do_step(self, arg: str) -> bool | None:
        """s(tep)

        Execute the current line, and stop in the first function or OpenCL kernel that it runs.
        """
        library().clscope_stop_at_next_launch(True)
        self._mode_before_step = override_mode(Mode.DEBUG)
        return super().do_step(arg)

    do_s = do_step

    def interaction(self, frame: FrameType | None, traceback: Any) -> None:
        if self._mode_before_step is not None:
            override_mode(self._mode_before_step)
            self._mode_before_step = None
        super().interaction(frame, traceback)
