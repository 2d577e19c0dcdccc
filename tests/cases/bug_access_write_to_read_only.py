"""Two buffers swap roles each step, but the first was created READ_ONLY."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void decay(__global const float *old, __global float *new_values)
{
    int i = get_global_id(0);
    new_values[i] = 0.9f * old[i];  // BUG access-violation
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.ones(32, dtype=np.float32)
current = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
following = cl.Buffer(ctx, mf.READ_WRITE, x.nbytes)
decay = prg.decay
for _ in range(2):
    decay(queue, x.shape, (8,), current, following)
    current, following = following, current
queue.finish()
