"""All three components of each float3 are set; the fourth lane is padding and is never used."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void make_points(__global float3 *points)
{
    int i = get_global_id(0);
    float3 p;
    p.x = i;
    p.y = 2 * i;
    p.z = 1.0f;
    points[i] = p;
}

__kernel void squared_norms(__global const float3 *points, __global float *out)
{
    int i = get_global_id(0);
    out[i] = dot(points[i], points[i]);
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

out = np.empty(16, dtype=np.float32)
points_buf = cl.Buffer(ctx, mf.READ_WRITE, 16 * 16)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, out.nbytes)
prg.make_points(queue, (16,), (8,), points_buf)
prg.squared_norms(queue, (16,), (8,), points_buf, out_buf)
cl.enqueue_copy(queue, out, out_buf)
assert np.allclose(out, 5 * np.arange(16) ** 2 + 1)
queue.finish()
