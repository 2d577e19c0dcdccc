"""Four work-items each store a different component of one float4, and none reads it."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void fill_lanes(__global float4 *out)
{
    int i = get_global_id(0);
    switch (i % 4) {
    case 0: out[i / 4].x = i; break;
    case 1: out[i / 4].y = i; break;
    case 2: out[i / 4].z = i; break;
    case 3: out[i / 4].w = i; break;
    }
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

out = np.empty(32, dtype=np.float32)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, out.nbytes)
prg.fill_lanes(queue, out.shape, (4,), out_buf)
cl.enqueue_copy(queue, out, out_buf)
assert np.array_equal(out, np.arange(32))
queue.finish()
