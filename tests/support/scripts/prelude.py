"""The opening lines of a test's script."""

import numpy as np
import pyopencl as cl

__all__ = ["buffer", "cl", "ctx", "np", "queue"]

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)


def buffer(array):
    return cl.Buffer(ctx, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, hostbuf=array)
