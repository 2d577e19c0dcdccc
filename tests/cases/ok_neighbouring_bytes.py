"""Work-items write different bytes of the same word, in local and global memory, which is no race."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void invert_reversed(__global const uchar *in, __global uchar *out)
{
    __local uchar tile[6];
    int gid = get_global_id(0), lid = get_local_id(0);
    tile[lid] = 255 - in[gid];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[gid] = tile[5 - lid];
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(66, dtype=np.uint8)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, x.nbytes)
prg.invert_reversed(queue, x.shape, (6,), x_buf, out_buf)
out = np.empty_like(x)
cl.enqueue_copy(queue, out, out_buf)
assert np.array_equal(out, (255 - x).reshape(-1, 6)[:, ::-1].ravel())
queue.finish()
