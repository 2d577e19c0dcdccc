"""Smooths a signal in a few passes, with a bug: a barrier is missing."""

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void smooth(global float *signal, local float *tile, int passes)
{
    int l = get_local_id(0), last = get_local_size(0) - 1;
    tile[l] = signal[get_global_id(0)];
    for (int pass = 0; pass < passes; pass++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        float left = tile[max(l - 1, 0)];
        float right = tile[min(l + 1, last)];
        tile[l] = (left + right) / 2;
    }
    signal[get_global_id(0)] = tile[l];
}
"""


def main() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    signal = np.tile(np.array([0, 8, 0, 0, 16, 0, 0, 0], np.float32), 4)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=signal)

    cl.Program(context, SOURCE).build().smooth(queue, signal.shape, (8,), buffer, cl.LocalMemory(32), np.int32(2))
    cl.enqueue_copy(queue, signal, buffer)
    print(*signal[:8])


if __name__ == "__main__":
    main()
