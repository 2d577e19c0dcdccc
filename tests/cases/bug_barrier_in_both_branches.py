"""Each half of a work-group waits at a different barrier."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void swap_in_halves(__global const int *in, __global int *out)
{
    __local int tile[16];
    int gid = get_global_id(0), lid = get_local_id(0);
    if (lid < 8) {
        tile[lid] = in[gid] + 1;
        barrier(CLK_LOCAL_MEM_FENCE);  // BUG barrier-divergence
    } else {
        tile[lid] = in[gid] * 2;
        barrier(CLK_LOCAL_MEM_FENCE);  // BUG barrier-divergence
    }
    out[gid] = tile[lid ^ 1];
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(32, dtype=np.int32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, x.nbytes)
prg.swap_in_halves(queue, x.shape, (16,), x_buf, out_buf)
queue.finish()
