"""What Clang accepts beyond OpenCL C gives the same results in both engines."""

import numpy as np
import pytest
from array_kernels import TYPES, build, evaluate, launch

pytestmark = pytest.mark.kernel


def assert_gives(queue, type_name, references, **inputs):
    for expression, got in evaluate(queue, dict.fromkeys(references, type_name), **inputs).items():
        np.testing.assert_array_equal(got, references[expression], expression)


@pytest.mark.parametrize("real, f", [("float", "f"), ("double", "")])
def test_floating_point_functions(queue, real, f):
    x = np.array([2.5, -3.5, 7.25, 0, -1, 1024], TYPES[real])
    rounded = np.trunc(x + np.copysign(0.5, x))
    references = {
        f"__builtin_lrint{f}(x)": np.rint(x),
        f"__builtin_llrint{f}(x)": np.rint(x),
        f"__builtin_lround{f}(x)": rounded,
        f"__builtin_llround{f}(x)": rounded,
        f"__builtin_lrint{f}(x * 1e30f) == LONG_MAX": x > 0,
        f"__builtin_powi{f}(x, 3) == pown(x, 3)": True,
        f"({{ {real} w; {real} r = __builtin_modf{f}(x, &w); 10 * r + w; }})": 10 * np.modf(x)[0] + np.trunc(x),
        f"({{ {real} w; __builtin_modf{f}(INFINITY + x, &w); }})": 0,
        f"({{ {real} s, c; __builtin_sincos{f}(x, &s, &c); s == sin(x) && c == cos(x); }})": True,
        f"({{ {real} s, c; __builtin_sincospi{f}(x, &s, &c); s == sinpi(x) && c == cospi(x); }})": True,
        f"__builtin_reduce_maximum(({real}2)(x, 1))": np.maximum(x, 1),
        f"__builtin_reduce_minimum(({real}2)(x, NAN))": np.nan,
        "x * 0.5L": x / 2,
    }
    assert_gives(queue, real, references, x=x)


def test_wide_integers(queue):
    values = [0, 1, -1, 5, 2**62, -(2**63), 2**63 - 1]
    references = {
        "__builtin_popcountll(x)": [(x % 2**128).bit_count() for x in values],
        "__builtin_llabs(x) >> 1": [abs(x) >> 1 for x in values],
        "__builtin_elementwise_max((long long)x * x, 7LL) >> 64": [x * x >> 64 for x in values],
        "({ long sum; __builtin_add_overflow((ulong)x, x, &sum); })": [x % 2**64 + x >= 2**63 for x in values],
        "(double)((long long)x * x) == (double)x * x": True,
        "(long long)(x * 0x1p40) >> 50": [int(x * 2.0**40) >> 50 for x in values],
        "({ int r = 0; switch ((long long)x << 64) { case 0: r = 1; break; case 5LL << 64: r = 2; } r; })": [
            {0: 1, 5: 2}.get(x, 0) for x in values
        ],
        "__builtin_dynamic_object_size(x_in + id, 0)": -1,
    }
    assert_gives(queue, "long", references, x=np.int64(values))


@pytest.mark.parametrize("space", ["constant", "global"])
def test_initialisers_that_hold_addresses_and_wide_integers(queue, space):
    source = f"""
        {space} int table[4] = {{1, 2, 3, 4}};
        {space} long addresses[2] = {{(long)&table[1], (long)&table[3] + 4}};
        {space} long long wide[2] = {{3LL << 70, -1}};
        kernel void k(global long* out) {{
            size_t i = get_global_id(0);
            out[i] = addresses[i] - (long)table;
            out[2 + i] = wide[i] >> 70;
        }}"""
    out = np.zeros(4, np.int64)
    launch(queue, build(queue.context, source, "-cl-std=CL3.0").k, 2, out)
    assert out.tolist() == [4, 16, 3, -1]
