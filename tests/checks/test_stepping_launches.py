"""Loops of launches that pass their counter, where most go without a proof of their own."""

import numpy as np
import pyopencl as cl
import pytest
from checked_launches import only_when_checked

pytestmark = [pytest.mark.kernel, only_when_checked]

STEPS, WIDTH = 150, 256
SOURCE = """kernel void step(global int *rows, int t, int slip) {
  local int tile[256];
  int l = get_local_id(0), sum = 0;
  if (slip != 4 || l != 9) tile[slip == 3 ? l / 2 : l] = rows[t * 256 + l] + l;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < 16; k++) sum += tile[(l + k) % 256] & 1;
  rows[(t + 1) * 256 + (slip == 2 ? l / 2 : l) + (slip == 1)] = sum + l;
}"""


@pytest.mark.parametrize(
    ("slip", "kinds"),
    [(0, []), (1, ["out-of-bounds"]), (2, ["data-race"]), (3, ["data-race"]), (4, ["uninitialized-value"])],
)
def test_a_fault_in_the_last_step_is_found(context, queue, findings, slip, kinds):
    kernel = cl.Program(context, SOURCE + "\n" * slip).build().step
    rows = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros((STEPS + 1) * WIDTH, np.int32))
    for t in range(STEPS - 1):
        kernel(queue, (WIDTH,), (WIDTH,), rows, np.int32(t), np.int32(0))
    assert findings() == []
    kernel(queue, (WIDTH,), (WIDTH,), rows, np.int32(STEPS - 1), np.int32(slip)).wait()
    assert [finding["kind"] for finding in findings()] == kinds
