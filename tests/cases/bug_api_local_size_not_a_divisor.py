"""The local size does not divide the global size, which OpenCL C 1.2 programs require."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void increment(__global int *data)
{
    data[get_global_id(0)] += 1;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build(options=["-cl-std=CL1.2"])
mf = cl.mem_flags

x = np.zeros(100, dtype=np.int32)
x_buf = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=x)
try:
    prg.increment(queue, x.shape, (16,), x_buf)  # BUG api-misuse
except cl.Error:
    print("the launch was rejected")
queue.finish()
