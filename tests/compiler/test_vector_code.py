"""Kernels whose work-items could get in each other's way as lanes of one vector."""

import numpy as np
import pyopencl as cl
import pytest

pytestmark = pytest.mark.kernel

SOURCE = """
kernel void add_floats(global uint *sums, global float *before) {
    volatile global uint *sum = sums + get_global_id(0) % 3;
    uint expected, seen = 0;
    do {
        expected = seen;
        seen = atomic_cmpxchg(sum, expected, as_uint(as_float(expected) + 1));
    } while (seen != expected);
    before[get_global_id(0)] = as_float(seen);
}

kernel void take_lock(global int *lock, global int *tickets) {
    while (atomic_cmpxchg(lock, 0, 1) != 0) {}
    tickets[get_global_id(0)] = atomic_inc(lock + 1);
    atomic_xchg(lock, 0);
}

kernel void compact(global int *count, global int *kept) {
    if (get_global_id(0) % 3 != 1) kept[atomic_inc(count)] = get_global_id(0);
}

kernel void divide_where_safe(global int *divisor, global long *out) {
    int i = get_global_id(0);
    out[i] = i % 5 != 0 ? 1000 / (i % 5) + (1L << 40) / (i % 5) : divisor[0] != 0 ? 7 / divisor[0] : -1;
}

kernel void walk_tiles(global const int *in, global int *out) {
    local int tile[64];
    int l = get_local_id(0), sum = 0;
    global const int *p = in + l;
    for (int step = 0; step < in[1] * 4; step++, p += 64) {
        tile[l] = *p;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += tile[63 - l];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sum;
}

kernel void copy_empty_structs(global const int *in, global int *out) {
    struct {} from[4], to[4];
    to[in[1]] = from[in[2]];
    out[get_global_id(0)] = in[3];
}

__attribute__((nodebug)) kernel void without_debug_information(global const int *in, global int *out) {
    out[get_global_id(0)] = in[3];
}
"""
ITEMS = 192


@pytest.fixture(scope="module")
def run(queue):
    program = cl.Program(queue.context, SOURCE).build()

    def run_kernel(name, first, result_type):
        arrays = [first, np.zeros(ITEMS, result_type)]
        buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array) for array in arrays]
        cl.Kernel(program, name)(queue, (ITEMS,), (64,), *buffers)
        for array, buffer in zip(arrays, buffers, strict=True):
            cl.enqueue_copy(queue, array, buffer)
        return arrays

    return run_kernel


def test_compare_and_swap_loops_lose_no_update(run):
    sums, before = run("add_floats", np.zeros(3, np.float32), np.float32)
    assert sums.tolist() == [ITEMS / 3] * 3
    assert sorted(before[1::3]) == list(range(ITEMS // 3))


def test_a_lock_between_neighbours_ends(run):
    lock, tickets = run("take_lock", np.zeros(2, np.int32), np.int32)
    assert (lock.tolist(), sorted(tickets)) == ([0, ITEMS], list(range(ITEMS)))


def test_one_counter_gives_each_work_item_its_own_ticket(run):
    [count], kept = run("compact", np.zeros(1, np.int32), np.int32)
    assert sorted(kept[:count]) == [i for i in range(ITEMS) if i % 3 != 1]


def test_idle_lanes_do_not_divide_by_zero(run):
    _, out = run("divide_where_safe", np.zeros(1, np.int32), np.int64)
    assert out.tolist() == [1000 // (i % 5) + 2**40 // (i % 5) if i % 5 else -1 for i in range(ITEMS)]


def test_a_pointer_advances_across_barriers(run):
    values, out = run("walk_tiles", np.arange(256, dtype=np.int32), np.int32)
    assert np.array_equal(out, np.tile(values.reshape(4, 64).sum(0)[::-1], 3))


@pytest.mark.parametrize("name", ["copy_empty_structs", "without_debug_information"])
def test_an_extension_of_clangs_does_not_upset_the_compiler(run, name):
    _, out = run(name, np.arange(4, dtype=np.int32), np.int32)
    assert out.tolist() == [3] * ITEMS


def test_a_sub_group_may_wait_for_a_later_one(queue):
    source = """kernel void relay(global atomic_int *turn, global int *order) {
        int mine = get_num_sub_groups() - 1 - get_sub_group_id();
        if (get_sub_group_local_id() == 0) {
            while (atomic_load(turn) != mine) {}
            order[mine] = get_sub_group_id();
            atomic_fetch_add(turn, 1);
        }
        sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    }"""
    order = np.zeros(4, np.int32)
    buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=order) for _ in range(2)]
    cl.Program(queue.context, source).build("-cl-std=CL3.0").relay(queue, (128,), (128,), *buffers)
    cl.enqueue_copy(queue, order, buffers[1])
    assert order.tolist() == [3, 2, 1, 0]
