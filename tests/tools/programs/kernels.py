"""A correct kernel and a buggy one, on a context that the Python package made."""

import numpy as np
import pyopencl as cl

import clscope

ctx = clscope.create_context()
queue = cl.CommandQueue(ctx)
program = cl.Program(
    ctx,
    """
    kernel void fill(global int* a) {
        int i = get_global_id(0);
        a[i] = i;
    }
    kernel void overrun(global int* a) {
        int past = a[get_global_id(0) + 1];
    }""",
).build()
fill, overrun = program.fill, program.overrun
arguments = (queue, (8,), (4,), cl.Buffer(ctx, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(8, np.int32)))
