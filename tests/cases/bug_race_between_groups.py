"""A barrier is used as if it synchronised all work-groups, but it covers only one."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void total(__global const int *in, __global int *partial, __global int *result)
{
    int group = get_group_id(0);
    if (get_local_id(0) == 0) {
        int sum = 0;
        for (int k = 0; k < 8; k++)
            sum += in[group * 8 + k];
        partial[group] = sum;  // BUG data-race
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_global_id(0) == 0)
        *result = partial[0] + partial[1] + partial[2] + partial[3];  // BUG data-race
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

x = np.arange(32, dtype=np.int32)
x_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=x)
partial_buf = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=np.zeros(4, np.int32))
result_buf = cl.Buffer(ctx, mf.WRITE_ONLY, 4)
prg.total(queue, x.shape, (8,), x_buf, partial_buf, result_buf)
queue.finish()
