"""Many work-items store the same value to a flag that none reads, so every order gives one result."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void any_negative(__global const float *in, __global int *found)
{
    if (in[get_global_id(0)] < 0.0f)
        *found = 1;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.cos(np.arange(64)).astype(np.float32)
found = np.zeros(1, dtype=np.int32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
found_buf = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=found)
prg.any_negative(queue, x.shape, (16,), x_buf, found_buf)
cl.enqueue_copy(queue, found, found_buf)
assert np.array_equal(found, [1])
queue.finish()
