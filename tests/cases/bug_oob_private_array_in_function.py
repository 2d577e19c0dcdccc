"""A called function loops with <= and reads one element past a private array."""

import numpy as np
import pyopencl as cl

SRC = """
float total(const float *values, int count)
{
    float sum = 0.0f;
    for (int k = 0; k <= count; k++)
        sum += values[k];  // BUG out-of-bounds
    return sum;
}

__kernel void energy(__global const float *in, __global float *out, int width)
{
    int i = get_global_id(0);
    float squares[4];
    for (int k = 0; k < width; k++)
        squares[k] = in[i * width + k] * in[i * width + k];
    out[i] = total(squares, width);
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(64, dtype=np.float32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, 16 * 4)
prg.energy(queue, (16,), (8,), x_buf, out_buf, np.int32(4))
queue.finish()
