"""The global size is rounded up to a whole work-group, but the kernel has no guard."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void square(__global const float *in, __global float *out)
{
    int i = get_global_id(0);
    out[i] = in[i] * in[i];  // BUG out-of-bounds
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

n, group = 103, 8
x = np.arange(n, dtype=np.float32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, x.nbytes)
rounded = (n + group - 1) // group * group
prg.square(queue, (rounded,), (group,), x_buf, out_buf)
queue.finish()
