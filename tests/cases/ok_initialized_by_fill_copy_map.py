"""The inputs start empty and are initialised by a fill, a device copy, a map and another kernel."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void count_up(__global int *out)
{
    out[get_global_id(0)] = get_global_id(0);
}

__kernel void add(__global const int *a, __global const int *b, __global const int *c,
                  __global const int *d, __global int *out)
{
    int i = get_global_id(0);
    out[i] = a[i] + b[i] + c[i] + d[i];
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

out = np.empty(32, dtype=np.int32)
filled, computed, copied, mapped, out_buf = (cl.Buffer(ctx, mf.READ_WRITE, out.nbytes) for _ in range(5))
cl.enqueue_fill_buffer(queue, filled, np.int32(7), 0, out.nbytes)
prg.count_up(queue, out.shape, (8,), computed)
cl.enqueue_copy(queue, copied, computed)
discard = cl.map_flags.WRITE_INVALIDATE_REGION
view, _ = cl.enqueue_map_buffer(queue, mapped, discard, 0, out.shape, out.dtype)
view[:] = 100
view.base.release(queue)
prg.add(queue, out.shape, (8,), filled, computed, copied, mapped, out_buf)
cl.enqueue_copy(queue, out, out_buf)
assert np.array_equal(out, 107 + 2 * np.arange(32))
queue.finish()
