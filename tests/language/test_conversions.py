import math
from fractions import Fraction

import numpy as np
import pytest
from array_kernels import (
    FLOATS,
    INTEGERS,
    TYPES,
    WITH_HALF,
    bits,
    build,
    evaluate,
    launch,
    sample_floats,
    sample_integers,
)

pytestmark = pytest.mark.kernel

TO_WHOLE = {"rte": round, "rtz": math.trunc, "rtp": math.ceil, "rtn": math.floor}


def saturated(value, type_name):
    info = np.iinfo(TYPES[type_name])
    return min(max(value, info.min), info.max)


def to_integer(value, type_name, mode):
    if math.isnan(value):
        return 0
    return saturated(value if math.isinf(value) else TO_WHOLE[mode](value), type_name)


def to_float(value, type_name, mode):
    """Rounds an int or a float once, in exact arithmetic."""
    if value == 0 or not math.isfinite(value):
        return value
    info = np.finfo(TYPES[type_name])
    exact = Fraction(value)
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
    unit = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    rounded = abs(TO_WHOLE[mode](exact / unit) * unit)
    if rounded > float(info.max):
        rounded = math.inf if mode in ("rte", "rtp" if value > 0 else "rtn") else info.max
    return math.copysign(rounded, value)


def check(results, inputs, reference, *choices):
    for (expression, got), choice in zip(results.items(), choices, strict=True):
        want = np.array([reference(value, *choice) for value in inputs.tolist()], got.dtype)
        wrong = np.flatnonzero(bits(got) != bits(want))
        assert wrong.size == 0, (expression, inputs[wrong[0]], got[wrong[0]], want[wrong[0]])


def convert(queue, inputs, targets, reference, suffix=""):
    """Tries every rounding mode for each target type."""
    choices = [(target, mode) for target in targets for mode in TO_WHOLE]
    expressions = {f"convert_{target}{suffix}_{mode}(x)": target for target, mode in choices}
    check(evaluate(queue, expressions, x=inputs), inputs, reference, *choices)


@pytest.mark.parametrize("source", FLOATS)
def test_floats_round_and_saturate_to_integers(queue, source):
    powers = [sign * 2.0**n for n in (7, 8, 15) for sign in (1, -1)]
    with np.errstate(over="ignore"):
        limits = np.array([*powers, 2.0**31, -(2.0**31), 2.0**32, 2.0**63, -(2.0**63), 2.0**64]).astype(TYPES[source])
    inputs = np.concatenate([sample_floats(TYPES[source], 1000, 0)[650:], limits, np.nextafter(limits, 0 * limits[:1])])
    convert(queue, inputs, ["char", "ushort", "int", "uint", "long", "ulong"], to_integer, "_sat")


@pytest.mark.parametrize("source", ["int", "ulong", "long"])
def test_integers_round_to_floats(queue, source):
    convert(queue, sample_integers(TYPES[source], 256, 0), FLOATS, to_float)


def test_doubles_round_once_to_narrower_floats(queue):
    # Just off a tie between two halves, by less than a float can tell.
    near_ties = [sign * (1 + 2.0**-11 + step * 2.0**-40) for sign in (1, -1) for step in (-1, 0, 1)]
    inputs = np.concatenate([sample_floats(np.float64, 1000, 0)[650:], near_ties, [65519.9, 65520, 3e-8, 1e-45]])
    convert(queue, inputs, ["half", "float"], to_float)


@pytest.mark.parametrize("source", ["char", "ushort", "int", "ulong"])
def test_integers_saturate(queue, source):
    inputs = sample_integers(TYPES[source], 128, 0)
    results = evaluate(queue, {f"convert_{target}_sat(x)": target for target in INTEGERS}, x=inputs)
    check(results, inputs, saturated, *[(target,) for target in INTEGERS])


def test_casts_saturate_too(queue):
    results = evaluate(queue, {"(int)x": "int", "(uchar)x": "uchar"}, x=np.float32([1e10, -1e10, np.nan, 3.9]))
    assert results["(int)x"].tolist() == [2**31 - 1, -(2**31), 0, 3]
    assert results["(uchar)x"].tolist() == [255, 0, 0, 3]


def test_halves_are_stored_and_loaded_in_vectors(context, queue):
    source = """
        kernel void k(global const float* in, global half* packed, global half* aligned, global float* out) {
          size_t i = get_global_id(0);
          vstore_half3_rtp(vload3(i, in), i, packed);
          vstorea_half3(vload3(i, in), i, aligned);
          vstore3(vload_half3(i, packed) - vloada_half3(i, aligned), i, out);
        }"""
    values = np.random.default_rng(0).uniform(-9, 9, (40, 3)).astype(np.float32)
    packed, aligned, out = np.zeros((40, 3), np.float16), np.full((40, 4), 7, np.float16), np.zeros_like(values)
    launch(queue, build(context, WITH_HALF + source).k, 40, values, packed, aligned, out)
    assert packed.ravel().tolist() == [to_float(value, "half", "rtp") for value in values.ravel().tolist()]
    np.testing.assert_array_equal(aligned, np.column_stack([values.astype(np.float16), np.full(40, 7)]))
    np.testing.assert_array_equal(out, packed.astype(np.float32) - aligned[:, :3])
