"""The last group fills only part of its local tile, and one work-item reads beyond that part."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void pair_sums(__global const float *in, __global float *out, int n)
{
    __local float tile[16];
    int gid = get_global_id(0), lid = get_local_id(0);
    if (gid < n)
        tile[lid] = in[gid];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (gid < n)
        out[gid] = tile[lid] + tile[lid ^ 1];  // BUG uninitialized-value
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(29, dtype=np.float32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, x.nbytes)
prg.pair_sums(queue, (32,), (16,), x_buf, out_buf, np.int32(x.size))
queue.finish()
