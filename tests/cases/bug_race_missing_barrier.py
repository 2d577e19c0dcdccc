"""There is no barrier between updating a local tile and reading another work-item's entry."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void centre_and_reverse(__global const float *in, __global float *out)
{
    __local float tile[16];
    int gid = get_global_id(0), lid = get_local_id(0);
    tile[lid] = in[gid];
    barrier(CLK_LOCAL_MEM_FENCE);
    float first = tile[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[lid] -= first;  // BUG data-race
    out[gid] = tile[15 - lid];  // BUG data-race
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(1, 65, dtype=np.float32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, x.nbytes)
prg.centre_and_reverse(queue, x.shape, (16,), x_buf, out_buf)
queue.finish()
