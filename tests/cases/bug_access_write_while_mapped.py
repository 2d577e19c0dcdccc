"""A kernel writes a buffer that the host still has mapped for reading."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void stamp(__global int *data, int value)
{
    int i = get_global_id(0);
    data[i] = value + i;  // BUG access-violation
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.zeros(32, dtype=np.int32)
x_buf = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=x)
view, _ = cl.enqueue_map_buffer(queue, x_buf, cl.map_flags.READ, 0, x.shape, x.dtype)
prg.stamp(queue, x.shape, (8,), x_buf, np.int32(view[0] + 1))
queue.finish()
view.base.release(queue)
queue.finish()
