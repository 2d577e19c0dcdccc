"""The last work-item to take a ticket may read the others' results, because the atomic is acquire-release."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void sum_squares(__global int *partial, __global atomic_int *tickets, __global int *out)
{
    int i = get_global_id(0), n = get_global_size(0);
    partial[i] = (i + 1) * (i + 1);
    int ticket = atomic_fetch_add_explicit(tickets, 1, memory_order_acq_rel, memory_scope_device);
    if (ticket == n - 1) {
        int sum = 0;
        for (int k = 0; k < n; k++)
            sum += partial[k];
        *out = sum;
    }
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build(options=["-cl-std=CL3.0"])
mf = cl.mem_flags

partial_buf = cl.Buffer(ctx, mf.READ_WRITE, 16 * 4)
tickets_buf = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=np.zeros(1, np.int32))
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, 4)
prg.sum_squares(queue, (16,), (4,), partial_buf, tickets_buf, out_buf)
out = np.empty(1, dtype=np.int32)
cl.enqueue_copy(queue, out, out_buf)
assert np.array_equal(out, [(np.arange(1, 17) ** 2).sum()])
queue.finish()
