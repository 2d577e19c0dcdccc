"""What a checked launch does to memory, and what it leaves for later ones."""

import numpy as np
import pyopencl as cl
import pytest
from checked_launches import only_when_checked
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support import forget_findings

pytestmark = [pytest.mark.kernel, only_when_checked]

FLAGS = cl.mem_flags
SOURCE = """
typedef struct { int items[2]; int after; } Box;
typedef struct { int set, unset; } Half;
typedef struct Node { global struct Node *next; int value; } Node;

kernel void fill(global int *data, int first, int step) { data[first + step * get_global_id(0)] = 7; }
kernel void scatter(global int *data, global int *at) { data[at[get_global_id(0)]] = 7; }
kernel void place(global int *data, global int *at) { data[at[get_global_id(0)]] = get_global_id(0); }
kernel void use(global int *data, int at, global int *out) { *out = data[at]; }
kernel void overrun(global Box *box, int k) { box->items[0] = box->items[k] + 1; box->items[k] = 9; }
kernel void make_half(global Half *out) { Half h; h.set = 1; *out = h; }
kernel void diverge(global int *data) {
  if (get_local_id(0) == 0) barrier(CLK_GLOBAL_MEM_FENCE);
  data[get_global_id(0)] = 1;
}
kernel void walk(global Node *node, global int *out) {
  int sum = 0;
  for (; node != 0; node = node->next) sum += node->value;
  *out = sum;
}
kernel void bump_next(global Node *node) { node->next->value += 1; }
"""


@pytest.fixture(scope="module")
def launch(context, queue):
    kernels = {k.function_name: k for k in cl.Program(context, SOURCE).build(["-cl-std=CL3.0"]).all_kernels()}

    def run(name, size, *arguments):
        values = [np.int32(value) if isinstance(value, int) else value for value in arguments]
        kernels[name](queue, (size,), None, *values).wait()

    return run


def filled(context, values):
    return cl.Buffer(context, FLAGS.READ_WRITE | FLAGS.COPY_HOST_PTR, hostbuf=np.array(values, np.int32))


def contents(queue, buffer):
    values = np.empty(buffer.size // 4, np.int32)
    cl.enqueue_copy(queue, values, buffer)
    return list(values)


def kinds(findings):
    return [finding["kind"] for finding in findings()]


def test_a_bad_write_is_dropped_and_a_bad_read_gives_zero(context, queue, launch, findings):
    box = filled(context, [5, 6, 7])
    launch("overrun", 1, box, 2)
    assert contents(queue, box) == [1, 6, 7]
    assert kinds(findings) == ["out-of-bounds"]


def test_an_overrun_of_a_sub_buffer_spares_its_parent(context, queue, launch, findings):
    parent = filled(context, [0] * 96)
    launch("fill", 34, parent.get_sub_region(128, 128), -1, 1)
    assert contents(queue, parent) == [0] * 32 + [7] * 32 + [0] * 32
    assert kinds(findings) == ["out-of-bounds"]


def test_only_the_mapped_part_of_a_buffer_is_forbidden(context, queue, launch, findings):
    data = filled(context, [0] * 12)
    view, _ = cl.enqueue_map_buffer(queue, data, cl.map_flags.READ, 16, (4,), np.int32)
    launch("fill", 4, data, 8, 1)
    assert kinds(findings) == []
    launch("fill", 2, data, 3, 1)
    assert kinds(findings) == ["access-violation"]
    view.base.release(queue)
    assert contents(queue, data) == [0, 0, 0, 7] + [0] * 4 + [7] * 4


def test_a_struct_copy_carries_its_unset_member(context, launch, findings):
    half, out = filled(context, [3, 4]), filled(context, [0])
    launch("make_half", 1, half)
    launch("use", 1, half, 0, out)
    assert kinds(findings) == []
    launch("use", 1, half, 1, out)
    assert kinds(findings) == ["uninitialized-value"]


@pytest.mark.parametrize(
    ("kernel", "arguments", "kind"), [("fill", (1, 1), "out-of-bounds"), ("diverge", (), "barrier-divergence")]
)
def test_what_a_faulty_launch_left_unwritten_is_not_reported(context, launch, findings, kernel, arguments, kind):
    data = cl.Buffer(context, FLAGS.READ_WRITE, 16)
    launch(kernel, 4, data, *arguments)
    launch("use", 1, data, 0, filled(context, [0]))
    assert kinds(findings) == [kind]


def test_a_race_is_found_once_the_indices_change(context, queue, launch, findings):
    data, indices = filled(context, [0] * 4), filled(context, [3, 1, 0, 2])
    for _ in range(2):
        launch("place", 4, data, indices)
    assert kinds(findings) == []
    cl.enqueue_copy(queue, indices, np.int32([3, 1, 0, 1]))
    launch("place", 4, data, indices)
    assert kinds(findings) == ["data-race"]


LENGTH = 12
SPANS = st.tuples(st.integers(0, LENGTH - 1), st.integers(1, LENGTH)).map(lambda s: (s[0], min(s[1], LENGTH - s[0])))
STEPS = st.tuples(st.sampled_from(["host", "kernel", "every_other", "scatter", "copy"]), st.integers(0, 1), SPANS)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(STEPS, max_size=6))
def test_written_elements_are_tracked_through_commands(context, queue, launch, findings, steps):
    buffers = [cl.Buffer(context, FLAGS.READ_WRITE, 4 * LENGTH) for _ in range(2)]
    written = np.zeros((2, LENGTH), bool)
    for action, target, (first, count) in steps:
        part = slice(first, first + count, 2 if action == "every_other" else 1)
        if action == "host":
            cl.enqueue_fill_buffer(queue, buffers[target], np.int32(1), 4 * first, 4 * count)
        elif action == "copy":
            cl.enqueue_copy(queue, buffers[target], buffers[1 - target], byte_count=4 * count, dst_offset=4 * first)
        elif action == "scatter":
            launch("scatter", count, buffers[target], filled(context, range(first, first + count)))
        else:
            launch("fill", len(written[target, part]), buffers[target], first, part.step)
        written[target, part] = written[1 - target, :count] if action == "copy" else True

    out = filled(context, [0])
    for at in range(LENGTH):
        forget_findings()
        launch("use", 1, buffers[0], at, out)
        assert kinds(findings) == ([] if written[0, at] else ["uninitialized-value"])


def linked_nodes(context, values):
    nodes = [cl.fsvm_empty(context, 2, np.uint64) for _ in values]
    for node, following, value in zip(nodes, [*nodes[1:], None], values, strict=True):
        node[:] = 0 if following is None else following.ctypes.data, value
    return nodes


def test_pointers_in_svm_are_followed(context, queue, launch):
    nodes, out = linked_nodes(context, [1, 20, 300]), filled(context, [0])
    launch("walk", 1, cl.SVM(nodes[0]), out)
    assert contents(queue, out) == [321]


def test_a_pointer_to_a_freed_block_is_reported(context, launch, findings):
    nodes = linked_nodes(context, [1, 20])
    nodes.pop().base.release()
    launch("walk", 1, cl.SVM(nodes[0]), filled(context, [0]))
    assert [(finding["kind"], finding["detail"]) for finding in findings()] == [("access-violation", "freed")]


def test_a_race_through_a_loaded_pointer_is_reported(context, launch, findings):
    nodes = linked_nodes(context, [1, 20])
    launch("bump_next", 2, cl.SVM(nodes[0]))
    assert kinds(findings) == ["data-race"]
