"""Every work-item runs the same number of iterations, so all reach the barrier in the loop."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void group_max(__global const int *in, __global int *out, __local int *part)
{
    int lid = get_local_id(0);
    part[lid] = in[get_global_id(0)];
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < step)
            part[lid] = max(part[lid], part[lid + step]);
    }
    if (lid == 0)
        out[get_group_id(0)] = part[0];
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = (np.arange(128) * 53 % 101).astype(np.int32)
out = np.empty(4, dtype=np.int32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, out.nbytes)
prg.group_max(queue, x.shape, (32,), x_buf, out_buf, cl.LocalMemory(32 * 4))
cl.enqueue_copy(queue, out, out_buf)
assert np.array_equal(out, x.reshape(4, 32).max(axis=1))
queue.finish()
