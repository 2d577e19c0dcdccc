"""Work-items exchange values through global memory, but the barrier fences only local memory."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void swap_pairs(__global const int *in, __global int *scratch, __global int *out)
{
    int i = get_global_id(0);
    scratch[i] = 3 * in[i];  // BUG data-race
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = scratch[i ^ 1];  // BUG data-race
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(1, 33, dtype=np.int32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
scratch_buf = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=np.zeros_like(x))
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, x.nbytes)
prg.swap_pairs(queue, x.shape, (16,), x_buf, scratch_buf, out_buf)
queue.finish()
