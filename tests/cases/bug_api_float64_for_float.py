"""An 8-byte float64 is passed for a 4-byte float argument."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void scale(__global float *data, float factor)
{
    data[get_global_id(0)] *= factor;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.ones(32, dtype=np.float32)
x_buf = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=x)
factor = np.sqrt(2.0)
try:
    prg.scale(queue, x.shape, (8,), x_buf, factor)  # BUG api-misuse
except cl.Error:
    print("the launch was rejected")
queue.finish()
