"""Times what surrounds a kernel, on the default OpenCL device. Prints one JSON object of seconds."""

import json
import time
import timeit
from collections.abc import Callable

import numpy as np
import pyopencl as cl

CHAIN = 10_000
BUFFER_BYTES = 16 << 20


def least_time(action: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(action, number=repeats, repeat=5)) / repeats


def main() -> None:
    start = time.perf_counter()
    platform = cl.get_platforms()[0]
    listing = time.perf_counter() - start
    context = cl.Context(platform.get_devices())
    queue = cl.CommandQueue(context)
    source = "kernel void empty() {} kernel void add(global int *x) { x[get_global_id(0)] += 1; }"
    program = cl.Program(context, source).build()
    empty, add = program.empty, program.add
    flags = cl.mem_flags
    host, word = np.zeros(BUFFER_BYTES, np.uint8), np.zeros(1, np.int32)
    first, second = (cl.Buffer(context, flags.COPY_HOST_PTR, hostbuf=host) for _ in range(2))
    add.set_args(first)

    def chain() -> None:
        for _ in range(CHAIN):
            cl.enqueue_nd_range_kernel(queue, add, (256,), (64,))
        queue.finish()

    def map_and_unmap() -> None:
        view, _ = cl.enqueue_map_buffer(queue, first, cl.map_flags.WRITE, 0, host.shape, host.dtype)
        view.base.release(queue).wait()

    times = {
        "list the platform": listing,
        "empty launch and wait": least_time(lambda: cl.enqueue_nd_range_kernel(queue, empty, (1,), None).wait(), 1000),
        "read 4 bytes": least_time(lambda: cl.enqueue_copy(queue, word, first), 1000),
        "10,000 chained launches": least_time(chain, 1),
        "create 16 MiB from host": least_time(lambda: cl.Buffer(context, flags.COPY_HOST_PTR, hostbuf=host), 5),
        "copy 16 MiB": least_time(lambda: cl.enqueue_copy(queue, second, first).wait(), 5),
        "fill 16 MiB": least_time(lambda: cl.enqueue_fill_buffer(queue, second, word, 0, BUFFER_BYTES).wait(), 5),
        "map and unmap 16 MiB": least_time(map_and_unmap, 200),
    }
    print(json.dumps(times))


if __name__ == "__main__":
    main()
