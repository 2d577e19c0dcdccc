"""pyopencl's reduction is used as documented, and its scan with barriers that also fence global memory."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from pyopencl.reduction import ReductionKernel
from pyopencl.scan import InclusiveScanKernel

# The stock scan fences only local memory, yet passes partial results through global memory.
FULL_FENCE = """
#undef local_barrier
#define local_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)

x = (np.arange(300) * 17 % 23).astype(np.int32)
x_dev = cl_array.to_device(queue, x)

sum_of_squares = ReductionKernel(
    ctx, np.int32, neutral="0", reduce_expr="a + b", map_expr="x[i] * x[i]", arguments="__global const int *x"
)
assert np.array_equal(sum_of_squares(x_dev).get(), (x * x).sum())

running_total = InclusiveScanKernel(ctx, np.int32, "a + b", neutral="0", preamble=FULL_FENCE)
running_total(x_dev)
assert np.array_equal(x_dev.get(), np.cumsum(x))
queue.finish()
