"""Unset array elements are copied between private variables, then discarded by select and ?:."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void sum_first(__global const int *in, __global int *out)
{
    int i = get_global_id(0), used = i % 5;
    int slots[4], copy[4];
    for (int k = 0; k < used; k++)
        slots[k] = in[i] + k;
    for (int k = 0; k < 4; k++)
        copy[k] = slots[k];
    int4 kept = select((int4)(0), vload4(0, copy), (int4)(0, 1, 2, 3) < used);
    int head = copy[0];
    out[i] = kept.x + kept.y + kept.z + kept.w + (used > 0 ? head : -1);
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(20, dtype=np.int32) * 7
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, x.nbytes)
prg.sum_first(queue, x.shape, (4,), x_buf, out_buf)
out = np.empty_like(x)
cl.enqueue_copy(queue, out, out_buf)
used = np.arange(20) % 5
assert np.array_equal(out, used * x + used * (used - 1) // 2 + np.where(used > 0, x, -1))
queue.finish()
