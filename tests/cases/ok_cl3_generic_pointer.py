"""One generic pointer refers to global, local or private memory, and stays in bounds in each."""

import numpy as np
import pyopencl as cl

SRC = """
int add_pair(const int *pair)
{
    return pair[0] + pair[1];
}

__kernel void pick_and_add(__global const int *in, __global int *out)
{
    __local int tile[16];
    int gid = get_global_id(0), lid = get_local_id(0);
    int own[2] = {gid, 1000};
    tile[lid] = 10 * in[gid];
    barrier(CLK_LOCAL_MEM_FENCE);
    const int *pair = own;
    if (gid % 3 == 1)
        pair = in + (gid & ~1);
    if (gid % 3 == 2)
        pair = tile + (lid & ~1);
    out[gid] = add_pair(pair);
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build(options=["-cl-std=CL3.0"])
mf = cl.mem_flags

x = np.arange(32, dtype=np.int32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, x.nbytes)
prg.pick_and_add(queue, x.shape, (16,), x_buf, out_buf)
out = np.empty_like(x)
cl.enqueue_copy(queue, out, out_buf)
pairs = x + (x ^ 1)
assert np.array_equal(out, np.choose(x % 3, [x + 1000, pairs, 10 * pairs]))
queue.finish()
