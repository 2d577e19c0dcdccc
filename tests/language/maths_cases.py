"""The maths functions, each with its limit in ULPs and a reference of higher precision.

Run as a script, it saves what the device gives for all of them.
"""

import math
import sys

import mpmath
import numpy as np
import pyopencl as cl
from array_kernels import FLOATS, TYPES, evaluate, sample_floats

SAMPLES = 2048
Wide = np.longdouble
PI = 4 * np.arctan(Wide(1))
EXACT, ROUNDED = 0, 0.5


def through_mpmath(precise, ordinary, largest):
    """Uses `precise` up to a magnitude of `largest`. Beyond that, and at zeros and poles, `ordinary` is exact."""

    def one(x):
        try:
            plain = ordinary(x)
        except OverflowError:
            return math.copysign(math.inf, x)
        except ValueError:
            return math.copysign(math.inf, x) if x == 0 else math.nan
        if not 0 < abs(x) < largest:
            return plain
        with mpmath.workprec(70):
            mantissa, exponent = mpmath.frexp(precise(x))
            return np.ldexp(Wide(float(mantissa)) + Wide(float(mantissa - float(mantissa))), exponent)

    return lambda x: np.array([one(float(value)) for value in x], Wide)


def sinpi(x):
    whole = np.rint(x)
    value = np.sin(PI * (x - whole)) * np.where(np.fmod(whole, 2) == 0, 1, -1)
    return np.where(x == whole, 0 * x, value)


def cospi(x):
    return sinpi(0.5 - np.abs(x - 2 * np.rint(x / 2)))


def powr(x, y):
    undefined = (x < 0) | np.isnan(x + 0 * np.sign(y)) | (((x == 0) | np.isinf(x)) & (y == 0)) | (x == 1) & np.isinf(y)
    return np.where(undefined, np.nan, np.abs(x) ** y)


def rootn(x, n):
    root = np.abs(x) ** (1 / n)
    return np.where((n == 0) | ((x < 0) & (n % 2 == 0)), np.nan, np.where(n % 2 == 0, root, np.copysign(root, x)))


def remainder(x, y):
    rest = np.fmod(np.abs(x), np.abs(y))
    is_odd = np.fmod(np.abs(x), 2 * np.abs(y)) != rest
    rounds_up = (2 * rest > np.abs(y)) | ((2 * rest == np.abs(y)) & is_odd)
    return np.copysign(1, x) * np.where(rounds_up, rest - np.abs(y), rest)


def binary_exponent(x):
    return np.where(np.isfinite(x) & (x != 0), np.frexp(x)[1] - 1, np.log2(np.abs(x)))


# The limits are those of the specification's full profile for float and double.
CASES = {
    "acos(x)": (4, np.arccos),
    "acosh(x)": (4, np.arccosh),
    "acospi(x)": (5, lambda x: np.arccos(x) / PI),
    "asin(x)": (4, np.arcsin),
    "asinh(x)": (4, np.arcsinh),
    "asinpi(x)": (5, lambda x: np.arcsin(x) / PI),
    "atan(x)": (5, np.arctan),
    "atan2(x, y)": (6, np.arctan2),
    "atan2pi(x, y)": (6, lambda x, y: np.arctan2(x, y) / PI),
    "atanh(x)": (5, np.arctanh),
    "atanpi(x)": (5, lambda x: np.arctan(x) / PI),
    "cbrt(x)": (2, np.cbrt),
    "ceil(x)": (EXACT, np.ceil),
    "copysign(x, fabs(x) - 1)": (EXACT, lambda x: np.copysign(x, np.abs(x) - 1)),
    "cos(x)": (4, np.cos),
    "cosh(x)": (4, np.cosh),
    "cospi(x)": (4, lambda x: cospi(x) + 0),
    "erf(x)": (16, through_mpmath(mpmath.erf, math.erf, 7)),
    "erfc(x)": (16, through_mpmath(mpmath.erfc, math.erfc, 28)),
    "exp(x)": (3, np.exp),
    "exp10(x)": (3, lambda x: Wide(10) ** x),
    "exp2(x)": (3, np.exp2),
    "expm1(x)": (3, np.expm1),
    "fdim(x, y)": (ROUNDED, lambda x, y: np.where(x <= y, 0, x - y)),
    "floor(x)": (EXACT, np.floor),
    "fmod(x, y)": (EXACT, np.fmod),
    "hypot(x, y)": (4, np.hypot),
    "ldexp(x, n)": (ROUNDED, lambda x, n: x * np.exp2(n)),
    "log(x)": (3, np.log),
    "log10(x)": (3, np.log10),
    "log1p(x)": (2, np.log1p),
    "log2(x)": (3, np.log2),
    "logb(x)": (EXACT, binary_exponent),
    "pow(x, y)": (16, np.power),
    "pown(x, n)": (16, np.power),
    "powr(x, y)": (16, powr),
    "remainder(x, y)": (EXACT, remainder),
    "rint(x)": (EXACT, np.rint),
    "rootn(x, n)": (16, rootn),
    "round(x)": (EXACT, lambda x: np.copysign(np.trunc(x) + np.trunc(2 * np.modf(x)[0]), x)),
    "rsqrt(x)": (2, lambda x: 1 / np.sqrt(x)),
    "sin(x)": (4, np.sin),
    "sinh(x)": (4, np.sinh),
    "sinpi(x)": (4, sinpi),
    "sqrt(x)": (ROUNDED, np.sqrt),
    "tan(x)": (5, np.tan),
    "tanh(x)": (5, np.tanh),
    "tanpi(x)": (6, lambda x: sinpi(x) / (cospi(x) + 0)),
    "tgamma(x)": (16, through_mpmath(mpmath.gamma, math.gamma, 200)),
    "trunc(x)": (EXACT, np.trunc),
    "x / y": (ROUNDED, np.divide),
}


def inputs_for(type_name, count=SAMPLES):
    dtype = TYPES[type_name]
    random = np.random.default_rng(2)
    reach = random.choice([4, 40, 3 * np.finfo(dtype).maxexp], count)
    whole = random.integers(-reach, reach).astype(np.int32)
    return {"x": sample_floats(dtype, count, 0), "y": sample_floats(dtype, count, 1), "n": whole}


def errors_in_ulps(expression, got, inputs):
    """Infinite where a NaN, an infinity or the sign of a zero is wrong."""
    names = ["x"] + [name for name in "yn" if f" {name}" in expression]
    info = np.finfo(got.dtype)
    with np.errstate(all="ignore"):
        want = CASES[expression][1](*(inputs[name].astype(Wide) for name in names))
        rounded = want.astype(got.dtype)
        ulp = np.exp2(np.clip(binary_exponent(want), info.minexp, info.maxexp - 1) - info.nmant)
        # An infinity stands for the next number after the largest.
        limit = np.exp2(Wide(info.maxexp))
        error = np.abs(np.clip(got.astype(Wide), -limit, limit) - np.clip(want, -limit, limit)) / ulp
    is_special = ~np.isfinite(want) | (want == 0) | np.isnan(got)
    is_same = (np.isnan(got) & np.isnan(want)) | ((got == rounded) & (np.signbit(got) == np.signbit(want)))
    return np.where(is_same, 0, np.where(is_special, np.inf, error))


def main(path):
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    results = [evaluate(queue, dict.fromkeys(CASES, name), **inputs_for(name)) for name in FLOATS]
    np.savez(path, **{name: np.array(list(values.values())) for name, values in zip(FLOATS, results, strict=True)})


if __name__ == "__main__":
    main(sys.argv[1])
