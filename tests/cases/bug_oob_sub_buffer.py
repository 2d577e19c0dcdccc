"""A write runs off the end of a sub-buffer and lands in the next sub-buffer of the same parent."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void number_from_one(__global int *out)
{
    int i = get_global_id(0) + 1;
    out[i] = i;  // BUG out-of-bounds
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

zeros = np.zeros(512, dtype=np.int32)
pool = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=zeros)
first = pool.get_sub_region(0, 1024)
second = pool.get_sub_region(1024, 1024)
prg.number_from_one(queue, (256,), (32,), first)
queue.finish()
