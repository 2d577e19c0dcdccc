"""LocalMemory is given a number of floats where it expects a number of bytes."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void reverse_groups(__global const float *in, __global float *out, __local float *tile)
{
    int gid = get_global_id(0), lid = get_local_id(0);
    tile[lid] = in[gid];  // BUG out-of-bounds
    barrier(CLK_LOCAL_MEM_FENCE);
    out[gid] = tile[get_local_size(0) - 1 - lid];  // BUG out-of-bounds
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

group = 16
x = np.arange(64, dtype=np.float32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, x.nbytes)
prg.reverse_groups(queue, x.shape, (group,), x_buf, out_buf, cl.LocalMemory(group))
queue.finish()
