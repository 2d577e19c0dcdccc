"""Many work-items increment the same bin without an atomic operation."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void histogram(__global const uchar *values, __global int *bins)
{
    int bin = values[get_global_id(0)] / 32;
    bins[bin] += 1;  // BUG data-race
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

values = (np.arange(64) * 37 % 256).astype(np.uint8)
values_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=values)
bins_buf = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=np.zeros(8, np.int32))
prg.histogram(queue, values.shape, (16,), values_buf, bins_buf)
queue.finish()
