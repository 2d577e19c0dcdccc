"""Halves are read and written with vload_half and vstore_half, which need only 2-byte alignment."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void window_mean(__global const half *in, __global half *out)
{
    int i = get_global_id(0);
    float3 window = vload_half3(0, in + i);
    float last = vload_half(i + 3, in);
    vstore_half(0.25f * (window.x + window.y + window.z + last), i, out);
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(35, dtype=np.float16)
out = np.empty(32, dtype=np.float16)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, out.nbytes)
prg.window_mean(queue, out.shape, (8,), x_buf, out_buf)
cl.enqueue_copy(queue, out, out_buf)
assert np.array_equal(out, np.arange(32) + 1.5)
queue.finish()
