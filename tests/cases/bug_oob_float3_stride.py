"""The host packs points into 12 bytes each, but a float3 takes 16."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void norms(__global const float3 *points, __global float *out)
{
    int i = get_global_id(0);
    float3 p = points[i];  // BUG out-of-bounds
    out[i] = length(p);
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

n = 32
points = np.ones((n, 3), dtype=np.float32)
points_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=points)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, n * 4)
prg.norms(queue, (n,), (8,), points_buf, out_buf)
queue.finish()
