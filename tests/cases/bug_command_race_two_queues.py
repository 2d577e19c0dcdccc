"""One queue writes a buffer and another reads it, with no event between them."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void produce(__global int *data)
{
    data[get_global_id(0)] = get_global_id(0) + 1;
}

__kernel void consume(__global const int *data, __global int *out)
{
    out[get_global_id(0)] = 2 * data[get_global_id(0)];
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

other_queue = cl.CommandQueue(ctx)
zeros = np.zeros(64, dtype=np.int32)
data_buf = cl.Buffer(ctx, mf.READ_WRITE | mf.COPY_HOST_PTR, hostbuf=zeros)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, zeros.nbytes)
prg.produce(queue, (64,), (16,), data_buf)
prg.consume(other_queue, (64,), (16,), data_buf, out_buf)  # BUG command-race
other_queue.finish()
queue.finish()
