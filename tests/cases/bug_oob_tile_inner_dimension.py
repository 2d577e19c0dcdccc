"""The column index runs off a row of a 2-D local tile, though the address stays inside the tile."""

import numpy as np
import pyopencl as cl

SRC = """
__kernel void gradient(__global const float *in, __global float *out)
{
    __local float tile[8][8];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = in[y * 8 + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    float g = 0.0f;
    if (y < 7)
        g = tile[y + 1][x] - tile[y][x + 1];  // BUG out-of-bounds
    out[y * 8 + x] = g;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

image = np.arange(64, dtype=np.float32)
in_buf = cl.Buffer(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, hostbuf=image)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, image.nbytes)
prg.gradient(queue, (8, 8), (8, 8), in_buf, out_buf)
queue.finish()
