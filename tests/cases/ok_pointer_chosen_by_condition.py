"""A pointer is chosen between two buffers of different sizes, and the index fits the chosen one."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void concatenate(__global const int *head, int head_size,
                          __global const int *tail, __global int *out)
{
    int i = get_global_id(0);
    __global const int *source = i < head_size ? head : tail;
    int at = i < head_size ? i : i - head_size;
    out[i] = source[at];
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

head = np.arange(5, dtype=np.int32)
tail = np.arange(100, 159, dtype=np.int32)
out = np.empty(64, dtype=np.int32)
head_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=head)
tail_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=tail)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, out.nbytes)
prg.concatenate(queue, out.shape, (16,), head_buf, np.int32(head.size), tail_buf, out_buf)
cl.enqueue_copy(queue, out, out_buf)
assert np.array_equal(out, np.concatenate([head, tail]))
queue.finish()
