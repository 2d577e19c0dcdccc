"""Local memory is shared only within a sub-group, so a sub-group barrier is enough."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void total(__global const int *in, __global int *sum)
{
    __local int slots[32];
    uint lane = get_sub_group_local_id();
    uint base = get_sub_group_id() * get_max_sub_group_size();
    slots[base + lane] = in[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    int neighbour = slots[base + (lane + 1) % get_sub_group_size()];
    int part = sub_group_reduce_add(neighbour);
    if (lane == 0)
        atomic_add(sum, part);
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build(options=["-cl-std=CL3.0"])
mf = cl.mem_flags

x = np.arange(128, dtype=np.int32)
result = np.zeros(1, dtype=np.int32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
sum_buf = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=result)
prg.total(queue, x.shape, (32,), x_buf, sum_buf)
cl.enqueue_copy(queue, result, sum_buf)
assert np.array_equal(result, [x.sum()])
queue.finish()
