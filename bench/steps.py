"""Times loops of short launches that pass their counter, on the default OpenCL device. Prints one JSON object of
seconds for each launch: in the loop's first half, with the build, and in its second half."""

import json
import time
from collections.abc import Iterator

import numpy as np
import pyopencl as cl

Shape = tuple[int, ...]
# The matrix's side, the number of launches, their global and local sizes, and the kernel's body.
# Without a local size, the global size shrinks by one at each launch.
LOOPS: dict[str, tuple[int, int, Shape, Shape | None, str]] = {
    "append_row": (
        2000, 1999, (2048,), (256,),
        """int i = get_global_id(0);
        if (i < n) a[(t + 1) * n + i] = 0.5f * (a[t * n + i] + a[t * n + max(i - 1, 0)]);""",
    ),
    "eliminate": (
        1024, 1023, (1024, 1024), (16, 16),
        """int x = get_global_id(0) + t + 1, y = get_global_id(1) + t + 1;
        if (x < n && y < n) a[y * n + x] -= a[y * n + t] * a[t * n + x] * 1e-6f;""",
    ),
    "shrinking_sum": (
        512, 100, (250_000,), None,
        "a[get_global_id(0)] += t;",
    ),
    "wavefront": (
        1024, 2045, (1024,), (64,),
        """int y = get_global_id(0) + 1, x = t + 2 - y;
        if (y < n && x >= 1 && x < n) a[y * n + x] += fmax(a[(y - 1) * n + x], a[y * n + x - 1]);""",
    ),
    "square_tiles": (
        1040, 1024, (1040, 16), (16, 16),
        """local float tile[16][17];
        int x = get_local_id(0), y = get_local_id(1), at = (t + y) * n + get_global_id(0);
        tile[y][x] = a[at];
        barrier(CLK_LOCAL_MEM_FENCE);
        float sum = 0;
        for (int k = 0; k < 16; k++) sum += tile[y][k] * tile[k][x];
        a[at] = 1 + sum * 1e-3f;""",
    ),
}  # fmt: skip


def measure(context: cl.Context) -> Iterator[tuple[str, float]]:
    queue = cl.CommandQueue(context)
    for name, (side, launches, global_size, local_size, body) in LOOPS.items():
        matrix = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.ones((side, side), np.float32))
        start = time.perf_counter()
        kernel = cl.Program(context, f"kernel void k(global float *a, int n, int t) {{ {body} }}").build().k
        kernel.set_args(matrix, np.int32(side), np.int32(0))
        for half, steps in zip(
            ("first", "second"), np.array_split(np.arange(launches, dtype=np.int32), 2), strict=True
        ):
            for step in steps:
                kernel.set_arg(2, step)
                size = global_size if local_size else tuple(whole - int(step) for whole in global_size)
                cl.enqueue_nd_range_kernel(queue, kernel, size, local_size)
            queue.finish()
            yield f"{name}, {half} half", (time.perf_counter() - start) / len(steps)
            start = time.perf_counter()


if __name__ == "__main__":
    print(json.dumps(dict(measure(cl.Context(cl.get_platforms()[0].get_devices())))))
