"""The branch around the barrier depends only on the group id, so each group takes it as a whole."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void reverse_odd_groups(__global int *data)
{
    int gid = get_global_id(0), lid = get_local_id(0);
    if (get_group_id(0) % 2 == 1) {
        int mirrored = data[get_group_id(0) * 8 + 7 - lid];
        barrier(CLK_GLOBAL_MEM_FENCE);
        data[gid] = mirrored;
    }
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(32, dtype=np.int32).reshape(4, 8)
x_buf = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=x)
prg.reverse_odd_groups(queue, (32,), (8,), x_buf)
out = np.empty_like(x)
cl.enqueue_copy(queue, out, x_buf)
assert np.array_equal(out[0::2], x[0::2])
assert np.array_equal(out[1::2], x[1::2, ::-1])
queue.finish()
