"""The kernel branches on a mask buffer that was allocated but never written."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void clear_masked(__global float *data, __global const int *mask)
{
    int i = get_global_id(0);
    if (mask[i] != 0)  // BUG uninitialized-value
        data[i] = 0.0f;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.ones(32, dtype=np.float32)
x_buf = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=x)
mask_buf = cl.Buffer(ctx, mf.READ_ONLY, 32 * 4)
prg.clear_masked(queue, x.shape, (8,), x_buf, mask_buf)
queue.finish()
