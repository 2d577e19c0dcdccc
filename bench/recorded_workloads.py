"""The programs that recording.py records. Each prints one JSON object: seconds for a launch, and peak memory."""

import json
import resource
import sys
import time
import timeit

import numpy as np
import pyopencl as cl

SOURCE = "kernel void advance(global float* x, global const float* rates) { x[get_global_id(0)] += rates[0]; }"


def main(launches: int, buffer_bytes: int) -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    kernel = cl.Kernel(cl.Program(context, SOURCE).build(), "advance")
    host = np.random.default_rng(1).random(buffer_bytes // 4, np.float32)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=host) for _ in range(2)]
    kernel.set_args(*buffers)
    copy = np.empty_like(host)
    copy_seconds = min(timeit.repeat(lambda: np.copyto(copy, host), number=1, repeat=4))

    cl.enqueue_nd_range_kernel(queue, kernel, (64,), (64,)).wait()
    start = time.perf_counter()
    for _ in range(launches - 1):
        cl.enqueue_nd_range_kernel(queue, kernel, (64,), (64,))
    queue.finish()
    seconds = (time.perf_counter() - start) / (launches - 1)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(json.dumps({"launch": seconds, "copy": copy_seconds, "memory": memory}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
