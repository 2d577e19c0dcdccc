"""Times loops of short launches that pass their counter, on the default OpenCL device. Prints one JSON object of
seconds for each launch, compiling included."""

import json
import time
from collections.abc import Iterator

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void append_row(global float *a, int n, int t) {
  int i = get_global_id(0);
  if (i < n) a[(t + 1) * n + i] = 0.5f * (a[t * n + i] + a[t * n + max(i - 1, 0)]);
}
kernel void eliminate(global float *a, int n, int t) {
  int x = get_global_id(0) + t + 1, y = get_global_id(1) + t + 1;
  if (x < n && y < n) a[y * n + x] -= a[y * n + t] * a[t * n + x] * 1e-6f;
}
kernel void wavefront(global float *a, int n, int t) {
  int y = get_global_id(0) + 1, x = t + 2 - y;
  if (y < n && x >= 1 && x < n) a[y * n + x] += fmax(a[(y - 1) * n + x], a[y * n + x - 1]);
}
kernel void square_tiles(global float *a, int n, int t) {
  local float tile[16][17];
  int x = get_local_id(0), y = get_local_id(1), at = (t + y) * n + get_global_id(0);
  tile[y][x] = a[at];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int k = 0; k < 16; k++) sum += tile[y][k] * tile[k][x];
  a[at] = 1 + sum * 1e-3f;
}"""

Shape = tuple[int, ...]
# The matrix's side, the number of launches, and their global and local sizes.
LOOPS: dict[str, tuple[int, int, Shape, Shape]] = {
    "append_row": (2000, 1999, (2048,), (256,)),
    "eliminate": (512, 511, (512, 512), (16, 16)),
    "wavefront": (1024, 2045, (1024,), (64,)),
    "square_tiles": (1040, 1024, (1040, 16), (16, 16)),
}


def measure(queue: cl.CommandQueue) -> Iterator[tuple[str, float]]:
    for kernel in cl.Program(queue.context, SOURCE).build().all_kernels():
        side, launches, global_size, local_size = LOOPS[kernel.function_name]
        matrix = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.ones((side, side), np.float32))
        kernel.set_args(matrix, np.int32(side), np.int32(0))
        start = time.perf_counter()
        for step in range(launches):
            kernel.set_arg(2, np.int32(step))
            cl.enqueue_nd_range_kernel(queue, kernel, global_size, local_size)
        queue.finish()
        yield kernel.function_name, (time.perf_counter() - start) / launches


if __name__ == "__main__":
    print(json.dumps(dict(measure(cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))))))
