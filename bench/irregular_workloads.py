"""Kernels whose writes go where the data says, so that nothing rules out races before the launch."""

from typing import Any

import numpy as np
import pyopencl as cl
from harness import Launch

f32, i32, u32 = np.float32, np.int32, np.uint32


def permute(rng: np.random.Generator, large: bool) -> Launch:
    n = 1 << (22 if large else 12)
    x, places = rng.random(n, f32), rng.permutation(n).astype(i32)
    src = """kernel void k(global const float *x, global const int *places, global float *y) {
      int i = get_global_id(0);
      y[places[i]] = x[i];
    }"""
    return Launch(src, (n,), (256,), [x, places, x * 0], 2, lambda: x[np.argsort(places)])


def compact_by_scan(rng: np.random.Generator, large: bool) -> Launch:
    n = 1 << (22 if large else 12)
    x = rng.random(n, f32)
    places = (np.cumsum(x > 0.5) - 1).astype(i32)
    src = """kernel void k(global const float *x, global const int *places, global float *y) {
      int i = get_global_id(0);
      if (x[i] > 0.5f) y[places[i]] = x[i];
    }"""
    return Launch(src, (n,), (256,), [x, places, np.zeros(places[-1] + 1, f32)], 2, lambda: x[x > 0.5])


def compact_by_counter(rng: np.random.Generator, large: bool) -> Launch:
    n = 1 << (22 if large else 12)
    x = rng.random(n, f32)
    src = """kernel void k(global const float *x, global float *y, global int *count) {
      local int kept, start;
      if (get_local_id(0) == 0) kept = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      float value = x[get_global_id(0)];
      int place = value > 0.5f ? atomic_inc(&kept) : -1;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) == 0) start = atomic_add(count, kept);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (place >= 0) y[start + place] = value;
    }"""
    return Launch(src, (n,), (256,), [x, x * 0, np.zeros(1, i32)], 2, (x > 0.5).sum)


def radix_local(rng: np.random.Generator, large: bool) -> Launch:
    n = 1 << (18 if large else 10)
    keys = rng.integers(0, 256, n, u32)
    src = """kernel void k(global uint *keys, local uint *sorted, local uint *ones) {
      int l = get_local_id(0), size = get_local_size(0);
      uint key = keys[get_global_id(0)];
      for (int bit = 0; bit < 8; bit++) {
        uint one = key >> bit & 1;
        ones[l] = one;
        for (int s = 1; s < size; s *= 2) {
          barrier(CLK_LOCAL_MEM_FENCE);
          uint sum = ones[l] + (l >= s ? ones[l - s] : 0);
          barrier(CLK_LOCAL_MEM_FENCE);
          ones[l] = sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        sorted[one ? size - ones[size - 1] + ones[l] - 1 : l - ones[l]] = key;
        barrier(CLK_LOCAL_MEM_FENCE);
        key = sorted[l];
      }
      keys[get_global_id(0)] = key;
    }"""
    args = [keys, cl.LocalMemory(1024), cl.LocalMemory(1024)]
    return Launch(src, (n,), (256,), args, 0, lambda: np.sort(keys.reshape(-1, 256)))


def scale_segments(rng: np.random.Generator, large: bool) -> Launch:
    """A group for each row of a ragged array."""
    lengths = rng.integers(1, 2000, 4096 if large else 8)
    starts = np.concatenate([[0], lengths.cumsum()]).astype(i32)
    x, factors = rng.random(starts[-1], f32), rng.random(len(lengths), f32)
    src = """kernel void k(global float *x, global const int *starts, global const float *factors) {
      int row = get_group_id(0);
      for (int i = starts[row] + get_local_id(0); i < starts[row + 1]; i += get_local_size(0)) x[i] *= factors[row];
    }"""
    return Launch(src, (len(lengths) * 64,), (64,), [x, starts, factors], 0, lambda: x * np.repeat(factors, lengths))


def sort_segments(rng: np.random.Generator, large: bool) -> Launch:
    """A work-item for each row."""
    lengths = rng.integers(1, 16, 1 << (16 if large else 8))
    starts = np.concatenate([[0], lengths.cumsum()]).astype(i32)
    x = rng.random(starts[-1], f32)
    src = """kernel void k(global float *x, global const int *starts) {
      int first = starts[get_global_id(0)], end = starts[get_global_id(0) + 1];
      for (int i = first + 1; i < end; i++) {
        float value = x[i];
        int j = i;
        for (; j > first && x[j - 1] > value; j--) x[j] = x[j - 1];
        x[j] = value;
      }
    }"""
    rows = np.repeat(np.arange(len(lengths)), lengths)
    return Launch(src, (len(lengths),), (64,), [x, starts], 0, lambda: x[np.lexsort((x, rows))])


def move_active(rng: np.random.Generator, large: bool) -> Launch:
    n = 1 << (20 if large else 10)
    p, v = rng.random((n, 4), f32), rng.random((n, 4), f32)
    active = np.sort(rng.choice(n, n // 2, replace=False)).astype(i32)
    src = """kernel void k(global float4 *p, global const float4 *v, global const int *active) {
      int i = active[get_global_id(0)];
      p[i] += v[i];
    }"""
    return Launch(src, (n // 2,), (128,), [p, v, active], 0, lambda: p + v * np.isin(np.arange(n), active)[:, None])


def label_members(rng: np.random.Generator, large: bool) -> Launch:
    """Many work-items store the same value in one place."""
    n = 1 << (20 if large else 12)
    members, labels = rng.integers(0, n // 4, n, i32), rng.integers(1, 99, n // 4, i32)
    src = """kernel void k(global const int *members, global const int *labels, global int *seen) {
      int member = members[get_global_id(0)];
      seen[member] = labels[member];
    }"""

    def expected() -> Any:
        return labels * (np.bincount(members, minlength=n // 4) > 0)

    return Launch(src, (n,), (256,), [members, labels, labels * 0], 2, expected)


WORKLOADS = [
    permute, compact_by_scan, compact_by_counter, radix_local, scale_segments, sort_segments, move_active,
    label_members,
]  # fmt: skip
