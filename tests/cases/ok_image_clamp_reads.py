"""Reads outside the image are defined, because CLK_ADDRESS_CLAMP returns the border colour."""

import numpy as np
import pyopencl as cl

SRC = """
__constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

__kernel void box_sum(__read_only image2d_t image, __global float4 *out)
{
    int x = get_global_id(0), y = get_global_id(1);
    float4 sum = 0.0f;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += read_imagef(image, border, (int2)(x + dx, y + dy));
    out[y * get_global_size(0) + x] = sum;
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

pixels = np.arange(8 * 8 * 4, dtype=np.float32).reshape(8, 8, 4)
make_image = getattr(cl, "create_image", cl.Image)
rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
image = make_image(ctx, mf.READ_ONLY | mf.COPY_HOST_PTR, rgba, shape=(8, 8), hostbuf=pixels)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, pixels.nbytes)
prg.box_sum(queue, (8, 8), (4, 4), image, out_buf)
out = np.empty_like(pixels)
cl.enqueue_copy(queue, out, out_buf)
padded = np.pad(pixels, ((1, 1), (1, 1), (0, 0)))
assert np.allclose(out, sum(padded[y : y + 8, x : x + 8] for y in range(3) for x in range(3)))
queue.finish()
