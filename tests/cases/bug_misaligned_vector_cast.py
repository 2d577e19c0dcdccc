"""A float pointer at an odd index is cast to float2 and dereferenced; vload2 was needed."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void pair_products(__global const float *in, __global float *out)
{
    int i = get_global_id(0);
    float2 pair = *(__global const float2 *)(in + i);  // BUG misaligned-access
    out[i] = pair.x * pair.y;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(33, dtype=np.float32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, 32 * 4)
prg.pair_products(queue, (32,), (8,), x_buf, out_buf)
queue.finish()
