"""The last work-item reads one element past a shared virtual memory allocation."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void midpoints(__global const float *edges, __global float *out)
{
    int i = get_global_id(0);
    out[i] = 0.5f * (edges[i] + edges[i + 1]);  // BUG out-of-bounds
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build(options=["-cl-std=CL3.0"])
mf = cl.mem_flags

n = 40
edges = cl.SVM(cl.csvm_empty(ctx, n, np.float32))
with edges.map_rw(queue) as view:
    view[:] = np.arange(n)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, n * 4)
prg.midpoints(queue, (n,), (8,), edges, out_buf)
queue.finish()
