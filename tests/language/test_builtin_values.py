"""Built-ins whose result is exactly specified, and the overloads that are derived from scalar ones."""

import math

import numpy as np
import pytest
from array_kernels import TYPES, bits, evaluate, sample_floats, sample_integers

pytestmark = pytest.mark.kernel


def integer_references(info):
    def saturated(value):
        return min(max(value, info.min), info.max)

    def unsigned(value):
        return value % 2**info.bits

    def rotated(value, count):
        return unsigned(value) << count | unsigned(value) >> (info.bits - count)

    return {
        "abs_diff(x, y)": lambda x, y: abs(x - y),
        "add_sat(x, y)": lambda x, y: saturated(x + y),
        "clamp(x, min(x, y), y)": min,
        "clz(x)": lambda x, _: info.bits - unsigned(x).bit_length(),
        "ctz(x)": lambda x, _: (x & -x).bit_length() - 1 if x else info.bits,
        "hadd(x, y)": lambda x, y: (x + y) >> 1,
        "mad_sat(x, y, x)": lambda x, y: saturated(x * y + x),
        "mul_hi(x, y)": lambda x, y: x * y >> info.bits,
        "popcount(x)": lambda x, _: unsigned(x).bit_count(),
        "rhadd(x, y)": lambda x, y: (x + y + 1) >> 1,
        "rotate(x, y)": lambda x, y: rotated(x, y % info.bits),
        "sub_sat(x, y)": lambda x, y: saturated(x - y),
        "bitselect(x, y, y)": lambda x, y: x | y,
    }


@pytest.mark.parametrize("type_name", ["char", "ushort", "int", "long", "ulong"])
def test_integer_functions(queue, type_name):
    info = np.iinfo(TYPES[type_name])
    x, y = (sample_integers(info.dtype, 256, seed) for seed in (0, 1))
    references = integer_references(info)
    for expression, got in evaluate(queue, dict.fromkeys(references, type_name), x=x, y=y).items():
        want = [references[expression](*pair) % 2**info.bits for pair in zip(x.tolist(), y.tolist(), strict=True)]
        assert got.view(f"u{got.itemsize}").tolist() == want, expression


@pytest.mark.parametrize("real, whole", [("half", "short"), ("float", "int"), ("double", "long")])
def test_relations_and_second_results(queue, real, whole):
    x, y = (sample_floats(TYPES[real], 768, seed) for seed in (0, 1))
    pair = f"({real}2)(y, x)"
    with np.errstate(all="ignore"):
        is_finite = np.isfinite(x)
        references = {
            "isless(x, y)": (whole, x < y),
            f"isnotequal({pair}, {pair}.yx).y": (whole, -1 * (x != y)),
            f"isnormal({pair}).y": (whole, -1 * (is_finite & (abs(x) >= np.finfo(x.dtype).tiny))),
            f"any(isnan({pair})) + 2 * all(isinf({pair}))": (
                whole,
                (x != x) | (y != y) | 2 * (np.isinf(x) & np.isinf(y)),
            ),
            f"select(x, y, ({whole})1)": (real, y),
            f"select({pair}, {pair}.yx, ({whole}2)(1, -1)).x": (real, y),
            f"fmax({pair}, y).y + 0 * x": (real, np.fmax(x, y) + 0 * x),
            "nextafter(x, y)": (real, np.where(x == y, y, np.nextafter(x, y))),
            f"({{ int2 e; frexp({pair}, &e).y; }})": (real, np.frexp(x)[0]),
            f"({{ int2 e; frexp({pair}, &e); e.y; }})": (whole, np.frexp(x)[1] * is_finite),
            f"({{ {real}2 w; modf({pair}, &w); w.y; }})": (real, np.trunc(x)),
            f"({{ {real} w; fract(x, &w) < 1; }})": (whole, x == x),
            f"({{ {real} c; sincos(x, &c) == sin(x) && c == cos(x); }})": (whole, is_finite),
        }
    results = evaluate(queue, {expression: name for expression, (name, _) in references.items()}, x=x, y=y)
    for expression, (name, want) in references.items():
        got = results[expression]
        # fmax may give either zero.
        is_same = (bits(got) == bits(want.astype(TYPES[name]))) | ("fmax" in expression and got == want)
        assert is_same.all(), (expression, x[~is_same], y[~is_same])


@pytest.mark.parametrize("real", ["float", "double"])
def test_results_that_users_count_on_are_exact(queue, real):
    n = np.arange(1, 11).astype(TYPES[real])
    references = {
        "pow(n, 3)": n**3,
        "pow(10, n)": 10**n,
        "log2(exp2(n))": n,
        "log10(pow(10, n))": n,
        "cbrt(n * n * n)": n,
        "tgamma(n)": [math.factorial(int(k) - 1) for k in n],
        "4 * atan2(n, n)": np.full_like(n, np.pi),
        "atan2pi(n * INFINITY, -n * INFINITY)": np.full_like(n, 0.75),
        "__builtin_elementwise_exp2(n) + __builtin_fminf(n, 0)": 2**n,
        "hypot(3 * n, 4 * n)": 5 * n,
        "({ int q; remquo(-n * 14 - 1, 7, &q) * q; })": 2 * n,
    }
    for expression, got in evaluate(queue, dict.fromkeys(references, real), n=n).items():
        np.testing.assert_array_equal(got, references[expression], expression)


@pytest.mark.parametrize("real", ["float", "double"])
def test_lengths_neither_overflow_nor_vanish(queue, real):
    info = np.finfo(TYPES[real])
    x = np.array([1, info.max / 16, info.smallest_subnormal, info.tiny], info.dtype)
    x = np.exp2(np.floor(np.log2(x)))
    vector = f"({real}3)(2 * x, -3 * x, 6 * x)"
    references = {
        f"length({vector})": 7 * x,
        f"distance({vector}, 2 * {vector})": 7 * x,
        f"normalize({vector}).y": np.full_like(x, -3 / 7),
        f"normalize(({real}2)(x, -INFINITY)).y": np.full_like(x, -1),
        f"normalize(({real}4)(x - x)).w": 0 * x,
        f"dot(cross({vector}, ({real}3)(1, 0, 0)), ({real}3)(0, 1, 1))": 9 * x,
    }
    for expression, got in evaluate(queue, dict.fromkeys(references, real), x=x).items():
        np.testing.assert_allclose(got, references[expression], rtol=2 * info.eps, err_msg=expression)


def test_shuffles_use_the_low_bits_of_the_mask(queue):
    mask = np.arange(40, dtype=np.uint32)
    one, two = "shuffle((int4)(0, 1, 2, 3), (uint2)(0, m)).y", "shuffle2((int2)(0, 1), (int2)(2, 3), (uint8)(m / 2)).s7"
    results = evaluate(queue, {one: "int", two: "int"}, m=mask)
    np.testing.assert_array_equal(results[one], mask % 4)
    np.testing.assert_array_equal(results[two], mask // 2 % 4)
