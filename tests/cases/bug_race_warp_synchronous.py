"""The reduction drops its barriers on the assumption that 32 work-items run in lock-step."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void group_sum(__global const int *in, __global int *out)
{
    volatile __local int part[32];
    int lid = get_local_id(0);
    part[lid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 16; step > 0; step /= 2)
        if (lid < step)
            part[lid] += part[lid + step];  // BUG data-race
    if (lid == 0)
        out[get_group_id(0)] = part[0];
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(1, 65, dtype=np.int32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, 2 * 4)
prg.group_sum(queue, x.shape, (32,), x_buf, out_buf)
queue.finish()
