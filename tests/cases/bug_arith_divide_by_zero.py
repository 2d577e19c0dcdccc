"""One bin is empty, so its integer mean divides by zero."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void means(__global const int *sums, __global const int *counts, __global int *out)
{
    int i = get_global_id(0);
    out[i] = sums[i] / counts[i];  // BUG undefined-arithmetic
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

counts = np.array([3, 1, 4, 1, 5, 0, 2, 6], dtype=np.int32)
sums_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=counts * 10)
counts_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=counts)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, counts.nbytes)
prg.means(queue, counts.shape, (4,), sums_buf, counts_buf, out_buf)
queue.finish()
