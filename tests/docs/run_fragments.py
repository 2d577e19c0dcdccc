"""Runs each argument, a few lines of a kernel or of Python, and prints how many findings there are after it."""

import contextlib
import sys

import clscope
from prelude import buffer, cl, ctx, np, queue

SIZE = (64,)
KERNEL = """kernel void fragment(global float *in, global float *out, global float *sums, global int *totals,
                                 global int *counts, int n) {
    local float tile[16];
    int i = get_global_id(0), l = get_local_id(0);
    %s
}"""
HOST_KERNELS = """
    kernel void produce(global float *data) { data[get_global_id(0)] = 1; }
    kernel void consume(global float *data, global float *out) { out[get_global_id(0)] = data[get_global_id(0)]; }
    kernel void scale(global float *data, float factor) { data[get_global_id(0)] *= factor; }
"""


def counting(dtype):
    return buffer(np.arange(*SIZE, dtype=dtype))


def run_in_kernel(lines):
    sums = cl.Buffer(ctx, cl.mem_flags.WRITE_ONLY, 4 * SIZE[0])
    buffers = [counting(np.float32), counting(np.float32), sums, counting(np.int32), counting(np.int32)]
    cl.Program(ctx, KERNEL % lines).build().fragment(queue, SIZE, (16,), *buffers, np.int32(50))


def run_on_host(lines):
    names = {kernel.function_name: kernel for kernel in cl.Program(ctx, HOST_KERNELS).build().all_kernels()}
    names |= {"np": np, "queue": queue, "other_queue": cl.CommandQueue(ctx), "size": SIZE}
    exec(lines, names | {"data": counting(np.float32), "out": counting(np.float32)})


for fragment in sys.argv[1:]:
    run = run_in_kernel if ";" in fragment else run_on_host
    # Only the last one, the bug, may fail.
    with contextlib.suppress(cl.Error if fragment is sys.argv[-1] else ()):
        run(fragment)
    print(len(clscope.findings()))
