"""The target of an asynchronous copy is read before wait_group_events."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void doubled(__global const float *in, __global float *out)
{
    __local float tile[16];
    int lid = get_local_id(0), base = get_group_id(0) * 16;
    tile[lid] = 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_copy(tile, in + base, 16, 0);  // BUG data-race
    out[base + lid] = 2.0f * tile[lid];  // BUG data-race
    wait_group_events(1, &copied);
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(1, 33, dtype=np.float32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, x.nbytes)
prg.doubled(queue, x.shape, (16,), x_buf, out_buf)
queue.finish()
