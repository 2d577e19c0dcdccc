"""The result is set on every path through a switch with fall-through and a goto, then printed."""

import numpy as np
import pyopencl as cl

SRC = r"""
__kernel void classify(__global const int *in, __global int *out)
{
    int i = get_global_id(0), result;
    if (in[i] < 0) {
        result = -1;
        goto done;
    }
    switch (in[i] & 3) {
    case 0: result = 10; break;
    case 1:
    case 2: result = 20 + in[i]; break;
    default: result = 30;
    }
done:
    if (i == 5)
        printf("%s %d: %v2hld %.1f\n", "item", i, (int2)(in[i], result), 0.5f);
    out[i] = result;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(-4, 12, dtype=np.int32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, x.nbytes)
prg.classify(queue, x.shape, (8,), x_buf, out_buf)
out = np.empty_like(x)
cl.enqueue_copy(queue, out, out_buf)
assert np.array_equal(out, np.select([x < 0, x % 4 == 0, x % 4 == 3], [-1, 10, 30], 20 + x))
queue.finish()
