"""Only the first work-item of a group touches the local variable, though an optimiser may hoist the load."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void last_of_row(__global const float *restrict in, __global float *restrict out, int n)
{
    __local float latest;
    float kept = 0.0f;
    int row = get_group_id(0);
    for (int k = 0; k < n; k++)
        if (get_local_id(0) == 0)
            latest = in[row * n + k];
    if (get_local_id(0) == 0)
        kept = latest;
    out[get_global_id(0)] = kept;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(1, 13, dtype=np.float32).reshape(4, 3)
out = np.empty((4, 8), dtype=np.float32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, out.nbytes)
prg.last_of_row(queue, (32,), (8,), x_buf, out_buf, np.int32(3))
cl.enqueue_copy(queue, out, out_buf)
assert np.array_equal(out[:, 0], x[:, -1]) and not out[:, 1:].any()
queue.finish()
