"""The first work-item reads its left neighbour at index -1."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void difference(__global const float *in, __global float *out)
{
    int i = get_global_id(0);
    float left = in[i - 1];  // BUG out-of-bounds
    out[i] = in[i] - left;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(64, dtype=np.float32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, x.nbytes)
prg.difference(queue, x.shape, (16,), x_buf, out_buf)
queue.finish()
