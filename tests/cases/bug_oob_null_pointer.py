"""An optional buffer is passed as None and read before the flag that says whether it exists."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void add_bias(__global float *data, __global const float *bias, int has_bias)
{
    int i = get_global_id(0);
    float b = bias[i];  // BUG out-of-bounds
    if (has_bias)
        data[i] += b;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(32, dtype=np.float32)
x_buf = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=x)
prg.add_bias(queue, x.shape, (8,), x_buf, None, np.int32(0))
queue.finish()
