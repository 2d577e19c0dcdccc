"""The padding work-items of the last group return before a barrier that the others reach."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void subtract_first(__global const float *in, __global float *out, int n)
{
    __local float first;
    int gid = get_global_id(0);
    if (gid >= n)
        return;
    if (get_local_id(0) == 0)
        first = in[gid];
    barrier(CLK_LOCAL_MEM_FENCE);  // BUG barrier-divergence
    out[gid] = in[gid] - first;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

n = 50
x = np.arange(64, dtype=np.float32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, x.nbytes)
prg.subtract_first(queue, (64,), (16,), x_buf, out_buf, np.int32(n))
queue.finish()
