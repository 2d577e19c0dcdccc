"""OpenCL C allows a union to be written through one member and read through another."""

import numpy as np
import pyopencl as cl

SRC = """
typedef union { float real; uint bits; uchar bytes[4]; } Word;

__kernel void inspect(__global const float *in, __global uint *out)
{
    int i = get_global_id(0);
    Word w;
    w.real = in[i];
    uint byte_sum = 0;
    for (int k = 0; k < 4; k++)
        byte_sum += w.bytes[(i + k) & 3];
    out[i] = (w.bits >> 23) + byte_sum;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.linspace(0.5, 900.0, 16).astype(np.float32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, x.nbytes)
prg.inspect(queue, x.shape, (8,), x_buf, out_buf)
out = np.empty(16, dtype=np.uint32)
cl.enqueue_copy(queue, out, out_buf)
assert np.array_equal(out, (x.view(np.uint32) >> 23) + x.view(np.uint8).reshape(16, 4).sum(axis=1))
queue.finish()
