"""A base pointer is moved outside its buffer by a common idiom, but every access lands inside."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void look_up(__global const int *table, int first_year,
                      __global const int *years, __global int *out)
{
    int i = get_global_id(0);
    __global const int *by_year = table - first_year;
    out[i] = by_year[years[i]];
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

table = np.arange(30, dtype=np.int32) ** 2
years = (1990 + np.arange(16) * 7 % 30).astype(np.int32)
table_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=table)
years_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=years)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, years.nbytes)
prg.look_up(queue, years.shape, (8,), table_buf, np.int32(1990), years_buf, out_buf)
out = np.empty_like(years)
cl.enqueue_copy(queue, out, out_buf)
assert np.array_equal(out, table[years - 1990])
queue.finish()
