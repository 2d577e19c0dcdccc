"""A float is accumulated in a compare-and-swap loop in which every access to it is atomic."""

import numpy as np
import pyopencl as cl

SRC = """
void add_float(volatile __global uint *target, float amount)
{
    uint expected, seen = 0;
    do {
        expected = seen;
        seen = atomic_cmpxchg(target, expected, as_uint(as_float(expected) + amount));
    } while (seen != expected);
}

__kernel void total(__global const float *in, __global uint *sum)
{
    add_float(sum, in[get_global_id(0)]);
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(64, dtype=np.float32) / 4
result = np.zeros(1, dtype=np.float32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
sum_buf = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=result)
prg.total(queue, x.shape, (16,), x_buf, sum_buf)
cl.enqueue_copy(queue, result, sum_buf)
assert np.allclose(result, x.sum())
queue.finish()
