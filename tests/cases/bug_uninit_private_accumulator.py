"""The accumulator is never set to zero."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void row_sums(__global const float *matrix, __global float *out, int columns)
{
    int row = get_global_id(0);
    float sum;
    for (int c = 0; c < columns; c++)
        sum += matrix[row * columns + c];
    out[row] = sum;  // BUG uninitialized-value
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

matrix = np.ones((16, 5), dtype=np.float32)
matrix_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=matrix)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, 16 * 4)
prg.row_sums(queue, (16,), (8,), matrix_buf, out_buf, np.int32(5))
queue.finish()
