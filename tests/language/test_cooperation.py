"""Ids, collectives, atomics and async copies."""

import numpy as np
import pyopencl as cl
import pytest
from array_kernels import WITH_HALF, build, launch

pytestmark = pytest.mark.kernel

SUB_GROUP = 32
# The last sub-group of each work-group is not full.
GROUP, ITEMS = 40, 80


def run_rows(queue, rows, values, type_name="int"):
    """Gives each statement's `r` for each work-item. They see their value as `x` and sub-group local id as `s`."""
    body = "\n".join(f"r = -1; {row}; out[{i * ITEMS} + id] = r;" for i, row in enumerate(rows))
    source = f"""{WITH_HALF}
        kernel void k(global const {type_name}* in, global {type_name}* out) {{
          size_t id = get_global_id(0);
          uint s = get_sub_group_local_id();
          {type_name} x = in[id], r;
          {body}
        }}"""
    out = np.zeros((len(rows), ITEMS), values.dtype)
    launch(queue, build(queue.context, source).k, ITEMS, values, out, group=(GROUP,))
    return dict(zip(rows, out, strict=True))


def by_group(function):
    return lambda values: np.concatenate([np.broadcast_to(function(g), len(g)) for g in values.reshape(-1, GROUP)])


def by_sub_group(function):
    def apply(group):
        return np.concatenate([np.broadcast_to(function(s), len(s)) for s in np.split(group, [SUB_GROUP])])

    return by_group(apply)


def check_rows(queue, references, values, type_name="int"):
    for row, got in run_rows(queue, list(references), values, type_name).items():
        np.testing.assert_array_equal(got, references[row](values), row)


def test_ids_in_a_range_with_an_offset_and_uneven_groups(context, queue):
    source = """
        kernel void k(global ulong* out) {
          global ulong* mine = out + 4 * 7 * get_global_linear_id();
          for (uint d = 0; d < 4; ++d, mine += 7) {
            mine[0] = get_global_id(d); mine[1] = get_local_id(d); mine[2] = get_group_id(d);
            mine[3] = get_local_size(d); mine[4] = get_enqueued_local_size(d); mine[5] = get_num_groups(d);
            mine[6] = get_global_size(d) + get_global_offset(d);
          }
        }"""
    size, group, offset = np.array([5, 4, 3, 1]), np.array([2, 4, 2, 1]), np.array([10, 20, 30, 0])
    out = np.zeros((3, 4, 5, 4, 7), np.uint64)
    launch(queue, build(context, source).k, (5, 4, 3), out, group=(2, 4, 2), offset=(10, 20, 30))
    for z, y, x in np.ndindex(3, 4, 5):
        at = np.array([x, y, z, 0])
        local_size = np.minimum(group, size - at // group * group)
        want = [at + offset, at % group, at // group, local_size, group, -(-size // group), size + offset]
        np.testing.assert_array_equal(out[z, y, x], np.transpose(want))


def test_collectives(queue):
    references = {
        "r = work_group_reduce_add(x)": by_group(np.sum),
        "r = work_group_scan_inclusive_max(x)": by_group(np.maximum.accumulate),
        "r = work_group_broadcast(x, 33)": by_group(lambda g: g[33]),
        "r = work_group_any(x > 45) + 2 * work_group_all(x > -49)": by_group(lambda g: any(g > 45) + 2 * all(g > -49)),
        "r = sub_group_scan_exclusive_add(x)": by_sub_group(lambda s: np.cumsum(s) - s),
        "r = sub_group_reduce_min((char)x)": by_sub_group(np.min),
        "r = sub_group_broadcast((long2)(0, x), 3).y": by_sub_group(lambda s: s[3]),
        "r = get_sub_group_size() + 100 * get_num_sub_groups()": by_sub_group(lambda s: len(s) + 200),
    }
    check_rows(queue, references, np.random.default_rng(0).integers(-50, 50, ITEMS, np.int32))


def test_floats_are_combined_in_a_fixed_pattern(queue):
    references = {
        "r = work_group_reduce_add(x)": by_group(lambda g: np.cumsum([np.cumsum(g[c::16])[-1] for c in range(16)])[-1]),
        "r = work_group_scan_inclusive_add(x)": by_group(np.cumsum),
        "r = sub_group_scan_exclusive_min(x)": by_sub_group(lambda s: np.minimum.accumulate([np.inf, *s[:-1]])),
    }
    check_rows(queue, references, np.random.default_rng(0).normal(size=ITEMS).astype(np.float32), "float")


def test_shuffles_and_ballots_among_some_work_items(queue):
    def ballot(flags):
        return np.int32(np.uint32(sum(int(flag) << i for i, flag in enumerate(flags))))

    def lanes(s):
        return np.arange(len(s))

    references = {
        "r = sub_group_shuffle_xor(x, 5)": by_sub_group(lambda s: s[lanes(s) ^ 5]),
        "int up = sub_group_shuffle_up(x, 1); if (s) r = up": by_sub_group(lambda s: [-1, *s[:-1]]),
        "if (s > 1) r = sub_group_ballot(x & 1).x": by_sub_group(
            lambda s: np.where(lanes(s) > 1, ballot(s & 1) & ~3, -1)
        ),
        "if (x & 1) r = sub_group_broadcast_first(x)": by_sub_group(lambda s: np.where(s & 1, s[s & 1 == 1][0], -1)),
        "if (s > 2) r = sub_group_elect()": by_sub_group(lambda s: np.where(lanes(s) > 2, lanes(s) == 3, -1)),
        "r = sub_group_ballot_exclusive_scan(sub_group_ballot(x > 0))": by_sub_group(
            lambda s: np.cumsum(s > 0) - (s > 0)
        ),
    }
    check_rows(queue, references, np.random.default_rng(1).integers(-50, 50, ITEMS, np.int32))


def test_atomics(context, queue):
    source = """
        #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
        kernel void k(global int* narrow, global ulong* wide, global atomic_float* real, global int* tickets) {
          local atomic_uint in_group;
          int id = get_global_id(0);
          if (get_local_id(0) == 0) atomic_init(&in_group, 0);
          barrier(CLK_LOCAL_MEM_FENCE);
          tickets[id] = atomic_inc(narrow);
          atomic_min(narrow + 1, 5 - id);
          atomic_max((global uint*)narrow + 2, 5 - id);
          atomic_fetch_xor((global atomic_int*)narrow + 3, id * id);
          atom_add(wide, 1ul << 32);
          atomic_fetch_add_explicit(&in_group, 2, memory_order_relaxed, memory_scope_work_group);
          float seen = atomic_load(real);
          while (!atomic_compare_exchange_weak(real, &seen, seen + 0.5f)) {}
          barrier(CLK_LOCAL_MEM_FENCE);
          if (!atomic_flag_test_and_set((global atomic_flag*)narrow + 4))
            atomic_add(narrow + 5, atomic_load(&in_group));
        }"""
    narrow, wide, real, tickets = np.zeros(6, np.int32), np.uint64([0]), np.float32([0]), np.zeros(ITEMS, np.int32)
    launch(queue, build(context, source).k, ITEMS, narrow, wide, real, tickets, group=(GROUP,))
    assert narrow.tolist() == [ITEMS, 6 - ITEMS, -1, np.bitwise_xor.reduce(np.arange(ITEMS) ** 2), 1, 2 * GROUP]
    assert (wide[0], real[0], sorted(tickets)) == (ITEMS << 32, ITEMS / 2, list(range(ITEMS)))


def test_async_copies(context, queue):
    source = """
        kernel void k(global const short3* in, global short3* out, local short3* tile) {
          size_t start = get_group_id(0) * 100;
          prefetch(in + start, 100);
          event_t events[2] = {async_work_group_strided_copy(tile, in + start, 25, 4, 0),
                               async_work_group_copy(tile + 25, in + start, 25, 0)};
          wait_group_events(2, events);
          event_t done = async_work_group_strided_copy(out + start, tile, 50, 2, 0);
          wait_group_events(1, &done);
        }"""
    values = np.arange(800, dtype=np.int16).reshape(2, 100, 4)
    out = np.zeros_like(values)
    launch(queue, build(context, source).k, 16, values, out, cl.LocalMemory(400), group=(8,))
    np.testing.assert_array_equal(out[:, ::2, :3], np.hstack([values[:, ::4, :3], values[:, :25, :3]]))
    assert not out[:, 1::2].any()
