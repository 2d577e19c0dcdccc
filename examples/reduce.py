"""Sums an array, with a bug: the global size is rounded up, but the kernel reads without a guard."""

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void sum(global const float *values, global float *sums, local float *part)
{
    int l = get_local_id(0);
    part[l] = values[get_global_id(0)];
    for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < stride)
            part[l] += part[l + stride];
    }
    if (l == 0)
        sums[get_group_id(0)] = part[0];
}
"""


def main() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    program = cl.Program(context, SOURCE).build()

    values = np.arange(1000, dtype=np.float32)
    group = 16
    sums = np.empty(-(-len(values) // group), np.float32)
    values_buffer = cl.Buffer(context, cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
    sums_buffer = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, sums.nbytes)

    program.sum(queue, (len(sums) * group,), (group,), values_buffer, sums_buffer, cl.LocalMemory(4 * group))
    cl.enqueue_copy(queue, sums, sums_buffer)
    print("sum:", sums.sum())


if __name__ == "__main__":
    main()
