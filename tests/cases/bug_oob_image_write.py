"""Width and height are swapped in the launch, so pixels are written to the right of the image."""

import pyopencl as cl

SRC = """
__kernel void paint(__write_only image2d_t image)
{
    int x = get_global_id(0), y = get_global_id(1);
    float4 colour = (float4)(x, y, 0.0f, 1.0f);
    write_imagef(image, (int2)(x, y), colour);  // BUG out-of-bounds
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

width, height = 8, 12
make_image = getattr(cl, "create_image", cl.Image)
rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
image = make_image(ctx, mf.WRITE_ONLY, rgba, shape=(width, height))
prg.paint(queue, (height, width), (4, 4), image)
queue.finish()
