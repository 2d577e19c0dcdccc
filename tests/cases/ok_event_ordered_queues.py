"""Two queues take turns updating one buffer, and each command waits for the previous one's event."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void double_and_add(__global int *data, int amount)
{
    int i = get_global_id(0);
    data[i] = 2 * data[i] + amount;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

other_queue = cl.CommandQueue(ctx)
x = np.arange(32, dtype=np.int32)
x_buf = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=x)
update = prg.double_and_add
previous = []
for amount, q in enumerate([queue, other_queue, queue, other_queue]):
    previous = [update(q, x.shape, (8,), x_buf, np.int32(amount), wait_for=previous)]
    q.flush()
out = np.empty_like(x)
cl.enqueue_copy(queue, out, x_buf, wait_for=previous)
assert np.array_equal(out, 16 * x + 11)
other_queue.finish()
queue.finish()
