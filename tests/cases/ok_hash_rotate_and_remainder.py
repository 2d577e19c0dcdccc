"""Shifts that form a rotation, wrapping unsigned products and a quotient with its remainder are all defined."""

import numpy as np
import pyopencl as cl

SRC = """
uint mix_bits(uint v)
{
    v *= 2654435761u;
    return (v << 13) | (v >> 19);
}

__kernel void hash_cells(__global uint *out, int width)
{
    int i = get_global_id(0);
    int row = i / width, column = i % width;
    out[i] = mix_bits(row) ^ column;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

out = np.empty(48, dtype=np.uint32)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, out.nbytes)
prg.hash_cells(queue, out.shape, (8,), out_buf, np.int32(6))
cl.enqueue_copy(queue, out, out_buf)
row, column = np.divmod(np.arange(48, dtype=np.uint32), np.uint32(6))
v = row * np.uint32(2654435761)
assert np.array_equal(out, ((v << 13) | (v >> 19)) ^ column)
queue.finish()
