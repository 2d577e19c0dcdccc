"""Kernels of other shapes: library code, stencils, graphs, dynamic programming, bytes, doubles and odd sizes."""

from typing import Any

import numpy as np
import pyopencl as cl
from harness import Launch

f32, i32, u32, u8 = np.float32, np.int32, np.uint32, np.uint8


def strided_axpbyz(rng: np.random.Generator, large: bool) -> Launch:
    """The loop of pyopencl's element-wise kernels."""
    n = 3_000_017 if large else 30_011
    x, y = rng.random(n, f32), rng.random(n, f32)
    src = """kernel void k(global float *z, float a, global float *x, float b, global float *y, long n) {
      int lid = get_local_id(0), gsize = get_global_size(0);
      int start = get_local_size(0) * get_group_id(0);
      for (long i = start + lid; i < n; i += gsize) z[i] = a * x[i] + b * y[i];
    }"""
    args = [x * 0, f32(2), x, f32(3), y, np.int64(n)]
    return Launch(src, (128 * 64,), (128,), args, 0, lambda: 2 * x + 3 * y, 1e-5)


def dot_sequential(rng: np.random.Generator, large: bool) -> Launch:
    """The first stage of pyopencl's reductions: a run of elements for each work-item, then a tree."""
    groups, runs = (256, 64) if large else (8, 8)
    n = groups * runs * 256 - 77
    x, y = rng.random(n, f32), rng.random(n, f32)
    src = """kernel void k(global float *out, global const float *x, global const float *y, uint runs, long n) {
      local float part[256];
      uint lid = get_local_id(0);
      long i = get_group_id(0) * 256 * runs + lid;
      float sum = 0;
      for (uint s = 0; s < runs; ++s) {
        if (i >= n) break;
        sum += x[i] * y[i];
        i += 256;
      }
      part[lid] = sum;
      for (uint s = 128; s > 0; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < s) part[lid] += part[lid + s];
      }
      if (lid == 0) out[get_group_id(0)] = part[0];
    }"""
    args = [np.zeros(groups, f32), x, y, u32(runs), np.int64(n)]
    return Launch(
        src, (groups * 256,), (256,), args, 0, lambda: np.pad(x * y, (0, 77)).reshape(groups, -1).sum(1), 1e-3
    )


def gemm_registers(rng: np.random.Generator, large: bool) -> Launch:
    """Several outputs for each work-item, in a private array, as tuned BLAS kernels have."""
    n = 512 if large else 64
    a, b = rng.random((n, n), f32), rng.random((n, n), f32)
    src = """kernel void k(global const float *a, global const float *b, global float *c, int n) {
      local float ta[32][32], tb[32][32];
      int x = get_local_id(0), y = get_local_id(1);
      int col = get_group_id(0) * 32 + x, row = get_group_id(1) * 32 + y;
      float sums[4] = {0};
      for (int t = 0; t < n; t += 32) {
        for (int w = 0; w < 4; w++) {
          ta[y + w * 8][x] = a[(row + w * 8) * n + t + x];
          tb[y + w * 8][x] = b[(t + y + w * 8) * n + col];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < 32; i++)
          for (int w = 0; w < 4; w++) sums[w] += ta[y + w * 8][i] * tb[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      for (int w = 0; w < 4; w++) c[(row + w * 8) * n + col] = sums[w];
    }"""
    return Launch(src, (n, n // 4), (32, 8), [a, b, a * 0, i32(n)], 2, lambda: a @ b, 1e-3)


def gemv_rows(rng: np.random.Generator, large: bool) -> Launch:
    n = 2000 if large else 160
    a, x = rng.random((n, n), f32), rng.random(n, f32)
    src = """kernel void k(global const float *a, global const float *x, global float *y, int n) {
      int row = get_global_id(0);
      float sum = 0;
      for (int j = 0; j < n; j++) sum += a[row * n + j] * x[j];
      y[row] = sum;
    }"""
    return Launch(src, (n,), None, [a, x, x * 0, i32(n)], 2, lambda: a @ x, 1e-3)


def fft_pass(rng: np.random.Generator, large: bool) -> Launch:
    """One radix-2 pass of a Stockham FFT."""
    half, p = 1 << (19 if large else 11), 64
    x = rng.random((2 * half, 2), f32)
    src = """kernel void k(global const float2 *x, global float2 *y, int p) {
      int i = get_global_id(0), k = i & (p - 1), j = 2 * i - k;
      float2 a = x[i], b = x[i + get_global_size(0)];
      float angle = -M_PI_F * k / p, c = cos(angle), s = sin(angle);
      b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
      y[j] = a + b;
      y[j + p] = a - b;
    }"""

    def expected() -> Any:
        a, b = x.view(np.complex64).reshape(2, -1, p)
        b = b * np.exp(-1j * np.pi * np.arange(p) / p)
        return np.stack([a + b, a - b], 1).astype(np.complex64).view(f32)

    return Launch(src, (half,), (128,), [x, x * 0, i32(p)], 1, expected, 1e-4)


def heat_3d(rng: np.random.Generator, large: bool) -> Launch:
    n = 126 if large else 22
    x = rng.random((n, n, n))
    src = """kernel void k(global const double *u, global double *v, int n) {
      int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), i = (z * n + y) * n + x;
      if (x < 1 || y < 1 || z < 1 || x > n - 2 || y > n - 2 || z > n - 2) return;
      v[i] = 0.4 * u[i] + 0.1 * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n]);
    }"""

    def expected() -> Any:
        whole = 0.4 * x + 0.1 * sum(np.roll(x, shift, axis) for shift in (-1, 1) for axis in range(3))
        return np.pad(whole[1:-1, 1:-1, 1:-1], 1)

    return Launch(src, (n, n, n), None, [x, x * 0, i32(n)], 1, expected, 1e-9)


def life_torus(rng: np.random.Generator, large: bool) -> Launch:
    n = 2000 if large else 100
    x = rng.integers(0, 2, (n, n), u8)
    src = """kernel void k(global const uchar *old, global uchar *next, int n) {
      int x = get_global_id(0), y = get_global_id(1), around = 0;
      for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
          if (i || j) around += old[(y + j + n) % n * n + (x + i + n) % n];
      next[y * n + x] = around == 3 || (around == 2 && old[y * n + x]);
    }"""

    def expected() -> Any:
        around = sum(np.roll(x, (j, i), (0, 1)) for j in (-1, 0, 1) for i in (-1, 0, 1)) - x
        return (around == 3) | ((around == 2) & (x == 1))

    return Launch(src, (n, n), None, [x, x * 0, i32(n)], 1, expected)


def rgba_to_grey(rng: np.random.Generator, large: bool) -> Launch:
    w, h = (1920, 1080) if large else (160, 90)
    x = rng.integers(0, 256, (h, w, 4), u8)
    src = """kernel void k(global const uchar4 *in, global uchar *out, int w, int h) {
      int x = get_global_id(0), y = get_global_id(1);
      if (x >= w || y >= h) return;
      float4 p = convert_float4(in[y * w + x]);
      out[y * w + x] = convert_uchar_sat_rte(0.25f * p.x + 0.625f * p.y + 0.125f * p.z);
    }"""
    size = (w, (h + 15) // 16 * 16)
    args = [x, np.zeros((h, w), u8), i32(w), i32(h)]
    return Launch(src, size, (16, 16), args, 1, lambda: np.rint(x @ np.array([0.25, 0.625, 0.125, 0])))


def median_3x3(rng: np.random.Generator, large: bool) -> Launch:
    n = 1024 if large else 64
    x = rng.random((n + 2, n + 2), f32)
    src = """kernel void k(global const float *in, global float *out, int n) {
      int x = get_global_id(0), y = get_global_id(1);
      float v[9];
      for (int i = 0; i < 9; i++) v[i] = in[(y + i / 3) * (n + 2) + x + i % 3];
      for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++)
          if (v[j] < v[i]) { float t = v[i]; v[i] = v[j]; v[j] = t; }
      out[y * n + x] = v[4];
    }"""

    def expected() -> Any:
        return np.sort([x[j : j + n, i : i + n] for j in range(3) for i in range(3)], 0)[4]

    return Launch(src, (n, n), (8, 8), [x, np.zeros((n, n), f32), i32(n)], 1, expected)


def bfs_level(rng: np.random.Generator, large: bool) -> Launch:
    n = 1 << (18 if large else 12)
    rows = np.concatenate([[0], rng.integers(1, 16, n).cumsum()]).astype(i32)
    edges, level = rng.integers(0, n, rows[-1], i32), rng.integers(-1, 4, n, i32)
    src = """kernel void k(global const int *rows, global const int *edges, global const int *level,
                  global int *reached, int current) {
      int v = get_global_id(0);
      if (level[v] != current) return;
      for (int e = rows[v]; e < rows[v + 1]; e++)
        if (level[edges[e]] < 0) reached[edges[e]] = 1;
    }"""

    def expected() -> Any:
        targets = edges[np.repeat(level == 3, np.diff(rows))]
        return (np.bincount(targets, minlength=n) > 0) & (level < 0)

    return Launch(src, (n,), (256,), [rows, edges, level, level * 0, i32(3)], 3, expected)


def edit_distance(rng: np.random.Generator, large: bool) -> Launch:
    n, length = (16384 if large else 64), 24
    words, query = rng.integers(0, 4, (n, length), u8), rng.integers(0, 4, length, u8)
    src = """kernel void k(global const uchar *words, constant uchar *query, global int *out, int length) {
      global const uchar *word = words + get_global_id(0) * length;
      int row[65];
      for (int j = 0; j <= length; j++) row[j] = j;
      for (int i = 1; i <= length; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= length; j++) {
          int best = min(diagonal + (word[i - 1] != query[j - 1]), min(row[j], row[j - 1]) + 1);
          diagonal = row[j];
          row[j] = best;
        }
      }
      out[get_global_id(0)] = row[length];
    }"""

    def expected() -> Any:
        row = [np.full(n, j) for j in range(length + 1)]
        for i in range(length):
            above, row = row, [np.full(n, i + 1)]
            for j in range(length):
                row.append(np.minimum(above[j] + (words[:, i] != query[j]), np.minimum(above[j + 1], row[j]) + 1))
        return row[-1]

    return Launch(src, (n,), (64,), [words, query, np.zeros(n, i32), i32(length)], 2, expected)


def floyd_step(rng: np.random.Generator, large: bool) -> Launch:
    n = 1500 if large else 100
    d = rng.integers(1, 1000, (n, n), u32)
    src = """kernel void k(global uint *d, uint n, uint via) {
      uint x = get_global_id(0), y = get_global_id(1);
      uint detour = d[y * n + via] + d[via * n + x];
      if (detour < d[y * n + x]) d[y * n + x] = detour;
    }"""
    return Launch(src, (n, n), None, [d, u32(n), u32(7)], 0, lambda: np.minimum(d, d[:, 7:8] + d[7:8]))


def particles_float4(rng: np.random.Generator, large: bool) -> Launch:
    n = 1_000_003 if large else 5003
    p, v = rng.random((n, 4), f32) + f32(0.1), rng.random((n, 4), f32)
    src = """kernel void k(global float4 *p, global const float4 *v, float dt) {
      size_t i = get_global_id(0);
      float4 moved = p[i] + dt * (v[i] - normalize(p[i]));
      p[i] = clamp(moved, 0.0f, 1.0f);
    }"""

    def expected() -> Any:
        return np.clip(p + 0.1 * (v - p / np.linalg.norm(p, axis=1, keepdims=True)), 0, 1)

    return Launch(src, (n,), None, [p, v, f32(0.1)], 0, expected, 1e-4)


def binary_search(rng: np.random.Generator, large: bool) -> Launch:
    n = 1 << (18 if large else 11)
    table, keys = np.sort(rng.random(50_000, f32)), rng.random(n, f32)
    src = """kernel void k(global const float *table, int size, global const float *keys, global int *out) {
      float key = keys[get_global_id(0)];
      int low = 0, high = size;
      while (low < high) {
        int middle = (low + high) / 2;
        if (table[middle] < key) low = middle + 1; else high = middle;
      }
      out[get_global_id(0)] = low;
    }"""
    args = [table, i32(table.size), keys, np.zeros(n, i32)]
    return Launch(src, (n,), None, args, 3, lambda: np.searchsorted(table, keys))


def nearest_centre(rng: np.random.Generator, large: bool) -> Launch:
    n, centres, dims = (100_000 if large else 500), 32, 12
    p, c = rng.random((n, dims), f32), rng.random((centres, dims), f32)
    src = """kernel void k(global const float *p, global const float *c, global int *out, int centres, int dims) {
      int i = get_global_id(0), nearest = 0;
      float least = INFINITY;
      for (int j = 0; j < centres; j++) {
        float distance = 0;
        for (int d = 0; d < dims; d++) {
          float step = p[i * dims + d] - c[j * dims + d];
          distance += step * step;
        }
        if (distance < least) { least = distance; nearest = j; }
      }
      out[i] = nearest;
    }"""
    args = [p, c, np.zeros(n, i32), i32(centres), i32(dims)]
    return Launch(src, (n,), None, args, 2, lambda: ((c * c).sum(1) - 2 * p @ c.T).argmin(1), outliers=0.001)


def monte_carlo(rng: np.random.Generator, large: bool) -> Launch:
    n, draws = (1 << 15 if large else 256), 200
    seeds = rng.integers(1, 1 << 63, n, np.uint64)
    src = """float uniform(ulong *state) {
      *state ^= *state << 13; *state ^= *state >> 7; *state ^= *state << 17;
      return (uint)(*state >> 40) * 0x1p-24f;
    }
    kernel void k(global const ulong *seeds, global float *out, int draws) {
      ulong state = seeds[get_global_id(0)];
      float sum = 0;
      for (int i = 0; i < draws; i++) { float x = uniform(&state); sum += exp(-x * x); }
      out[get_global_id(0)] = sum / draws;
    }"""

    def expected() -> Any:
        state, total = seeds.copy(), np.zeros(n)
        for _ in range(draws):
            state ^= state << np.uint64(13)
            state ^= state >> np.uint64(7)
            state ^= state << np.uint64(17)
            total += np.exp(-(((state >> np.uint64(40)) / 2.0**24) ** 2))
        return total / draws

    return Launch(src, (n,), (64,), [seeds, np.zeros(n, f32), i32(draws)], 1, expected, 1e-4)


def softmax_rows(rng: np.random.Generator, large: bool) -> Launch:
    rows, n = (2048 if large else 16), 1000
    x = rng.random((rows, n), f32)
    src = """kernel void k(global const float *x, global float *y, int n, local float *part) {
      int l = get_local_id(0), size = get_local_size(0);
      x += get_group_id(0) * n; y += get_group_id(0) * n;
      float sum = 0;
      for (int i = l; i < n; i += size) sum += y[i] = exp(x[i]);
      part[l] = sum;
      for (int s = size / 2; s > 0; s >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < s) part[l] += part[l + s];
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int i = l; i < n; i += size) y[i] /= part[0];
    }"""
    args = [x, x * 0, i32(n), cl.LocalMemory(512)]
    return Launch(src, (rows * 128,), (128,), args, 1, lambda: np.exp(x) / np.exp(x).sum(1, keepdims=True), 1e-6)


def table_in_function(rng: np.random.Generator, large: bool) -> Launch:
    n = 1 << (21 if large else 13)
    table, codes = rng.integers(0, 1 << 20, 256, i32), rng.integers(0, 256, n, u8)
    src = f"""kernel void k(global const uchar *codes, global int *y) {{
      const int table[] = {{{", ".join(map(str, table))}}};
      y[get_global_id(0)] = table[codes[get_global_id(0)]];
    }}"""
    return Launch(src, (n,), (256,), [codes, np.zeros(n, i32)], 1, lambda: table[codes])


def partly_used_stack(rng: np.random.Generator, large: bool) -> Launch:
    n = 1 << (16 if large else 9)
    depths = rng.integers(1, 33, n, i32)
    src = """kernel void k(global const int *depths, global int *y) {
      int stack[256], top = 0, sum = 0;
      while (top < depths[get_global_id(0)]) { stack[top] = top; top++; }
      while (top > 0) sum += stack[--top];
      y[get_global_id(0)] = sum;
    }"""
    return Launch(src, (n,), (64,), [depths, depths * 0], 1, lambda: depths * (depths - 1) // 2)


WORKLOADS = [
    strided_axpbyz, dot_sequential, gemm_registers, gemv_rows, fft_pass, heat_3d, life_torus, rgba_to_grey,
    median_3x3, bfs_level, edit_distance, floyd_step, particles_float4, binary_search, nearest_centre, monte_carlo,
    softmax_rows, table_in_function, partly_used_stack,
]  # fmt: skip
