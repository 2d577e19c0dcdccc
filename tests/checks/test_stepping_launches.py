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


@pytest.mark.parametrize("races", [False, True])
def test_a_second_run_sees_the_old_contents_of_a_large_buffer(context, queue, findings, races):
    """Each step consumes the row that says where it writes, and its equal writes call for a second run at the end."""
    source = f"""kernel void step(global int *rows, global const int *share, int t) {{
      global int *row = rows + t * 1000;
      int i = get_global_id(0), place = row[i];
      row[i] = {"i" if races else "0"};
      row[500 + place] = i;
      row[400 + share[i]] = 1;
    }}"""
    rows = np.tile(np.arange(1000, dtype=np.int32), (1000, 1))
    rows[2, 1] = 0 if races else 1
    buffer, apart, shared = (
        cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.array(values, np.int32))
        for values in (rows, range(64), [0] * 64)
    )
    kernel = cl.Program(context, source).build().step
    for t, share in enumerate([apart, apart, shared]):
        kernel(queue, (64,), (16,), buffer, share, np.int32(t)).wait()
    assert [finding["kind"] for finding in findings()] == ["data-race"] * races


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_launches_of_ever_new_sizes_run_each_work_item_once(context, queue, findings, dimensions):
    source = "kernel void k(global int *marks) { marks[get_global_linear_id()] += 1; }"
    kernel, rng = cl.Program(context, source).build(["-cl-std=CL3.0"]).k, np.random.default_rng(dimensions)
    sizes = [tuple(map(int, rng.integers(1, 30_000 ** (1 / dimensions), dimensions))) for _ in range(12)]
    expected = sum((np.arange(30_000) < np.prod(size)).astype(np.int32) for size in sizes)
    marks = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=0 * expected)
    for size in sizes:
        kernel(queue, size, None, marks)
    actual = np.empty_like(expected)
    cl.enqueue_copy(queue, actual, marks)
    assert np.array_equal(actual, expected)

    kernel(queue, (30_011, 1, 1)[:dimensions], None, marks).wait()
    assert [(finding["kind"], finding["count"]) for finding in findings()] == [("out-of-bounds", 11)]
