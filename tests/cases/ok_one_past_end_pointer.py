"""Pointers one past the end of a buffer and of a private array are compared but never dereferenced."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void reverse_rows(__global const int *in, __global int *out)
{
    int row = get_global_id(0);
    int stack[6];
    int *top = stack;
    __global const int *end = in + (row + 1) * 6;
    for (__global const int *p = end - 6; p != end; p++)
        *top++ = *p;
    for (__global int *q = out + row * 6; top != stack; q++)
        *q = *--top;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(48, dtype=np.int32).reshape(8, 6)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, x.nbytes)
prg.reverse_rows(queue, (8,), (4,), x_buf, out_buf)
out = np.empty_like(x)
cl.enqueue_copy(queue, out, out_buf)
assert np.array_equal(out, x[:, ::-1])
queue.finish()
