"""Expressions of type uint. None has a side effect or undefined behaviour, whatever the variables hold."""

from generator.draft import INPUT_SIZE

VARIABLES = ("a", "b", "c", "d")
INTEGERS = ("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong")


def number(k):
    return f"{k.one_of(0, 1, 2, 3, 4, 5, 7, 8, 15, 16, 17, 31, 32, 63, 100, 255)}u"


def shared(k):
    """A value that the whole group agrees on."""
    of_group = ["(uint)get_group_id(0)", f"(in[get_group_id(0) + {number(k)}] % 9)"] if k.uses_groups else []
    return k.one_of("n", "m", number(k), *of_group, *k.place.shared_counters)


def index(k, depth=2):
    """Mostly affine in the ids, with the operations that the vectoriser speculates on."""
    if depth == 0:
        return k.one_of("x", "x", "y", "id", *(["l"] if k.uses_groups else []), *k.place.counters)
    inner, other = index(k, depth - 1), shared(k)
    return k.pick(
        lambda: inner,
        lambda: f"({inner} {k.one_of(*'+-*^&|')} {other})",
        lambda: f"({other} - {inner})",
        lambda: f"({inner} + {index(k, depth - 1)})",
        lambda: f"({inner} {k.one_of(*'/%')} ({other} + 1))",
        lambda: f"(uint)((int)({inner} - 9) {k.one_of(*'/%')} (int)({other} % 50 + 1))",
        lambda: f"({inner} {k.one_of('<<', '>>')} {k.random.randint(1, 5)})",
        lambda: f"(uint)clamp((int)({inner} - 5), 0, (int)({other} % 200))",
        lambda: f"{k.one_of('min', 'max')}({inner}, {other})",
        lambda: f"(uint)({k.one_of('char', 'uchar', 'short')})({inner} + 100)",
        lambda: f"({inner} > {other} ? {inner} - 1 : {other})",
    )


def address(k, size):
    return k.pick(
        lambda: f"({index(k)} % {size}u)",
        lambda: f"min({index(k)}, {size - 1}u)",
        lambda: f"(({index(k, 1)} + {value(k, 0)}) % {size}u)",
    )


def load(k):
    return k.pick(
        lambda: f"in[{address(k, INPUT_SIZE)}]",
        lambda: f"in[{address(k, INPUT_SIZE)}]",
        lambda: f"(uint)((global const {k.one_of('uchar', 'short', 'ulong')} *)in)[{address(k, 2048)}]",
        lambda: f"as_uint(convert_uchar4(vload4({address(k, 1024)}, in).wzyx + v))",
        lambda: f"sum3(vload3({address(k, 1024)}, in))",
        lambda: f"((global const uint4 *)in)[{address(k, 1024)}].{k.one_of(*'xyzw')}",
        lambda: f"own[{address(k, 6)}]",
        lambda: f"(uint)grid[{address(k, 2)}][{address(k, 3)}]",
        lambda: f"PRIMES[{address(k, 8)}]",
        lambda: f"v.{k.one_of(*'xyzw')}",
        lambda: k.one_of("weigh(e)", "(e.tag + e.value)", f"(uint)e.parts[{address(k, 3)}]"),
        lambda: f"*({condition(k, 0)} ? in + {address(k, 64)} : (global const uint *)mine)",
        lambda: f"(uint)(&own[{address(k, 6)}] - &own[{address(k, 6)}])",
    )


def vector(k, left, right):
    """Takes `v` through a vector of another type and back."""
    scalar, lanes = k.one_of(*INTEGERS), k.one_of(2, 3, 4, 8)
    kind = f"{scalar}{lanes}"
    spread = {2: "{}.wy", 3: "{}.zxw", 4: "{}", 8: "{}.xyzwwzyx"}[lanes]
    first = f"convert_{kind}{k.one_of('', '_sat')}({spread.format(f'(v * {left})')})"
    second = f"convert_{kind}({spread.format(f'(v.yzwx ^ {right})')})"
    result = k.one_of(
        f"{k.one_of('min', 'max', 'add_sat', 'sub_sat', 'hadd', 'abs_diff', 'rotate', 'mul_hi')}({first}, {second})",
        f"({first} {k.one_of('^', '>>', '<', '==', '>=')} {second})",
        f"({first} {k.one_of(*'/%')} (({second} & ({scalar})62) | ({scalar})1))",
        f"select({first}, ({kind})(5), {second})",
        f"{k.one_of('clz', 'popcount')}({first})",
    )
    return f"sum{lanes}(convert_uint{lanes}({result}))"


def real(k, left, right):
    """Products before a sum are exact, so it does not matter whether a device fuses them."""
    first, second = f"(float)(int){left}", f"(float)({right} & 255)"
    result = k.one_of(
        f"fma({first}, 0.75f, {second})",
        f"({first} * 0.125f {k.one_of(*'+-*')} {second})",
        f"{k.one_of('fmin', 'fmax', 'copysign')}({first}, {second} - 99.5f)",
        f"{k.one_of('floor', 'rint', 'trunc', 'fabs')}({first} * 0.0625f)",
        f"fma(convert_float4(v), (float4)(0.5f), (float4)({second})).{k.one_of(*'xyzw')}",
    )
    return f"(uint)convert_int_sat{k.one_of('', '_rte', '_rtn')}({result})"


def value(k, depth=2):
    if depth == 0:
        return k.pick(lambda: k.one_of(*VARIABLES), lambda: index(k, 1), lambda: shared(k))
    if k.chance(0.4):
        return load(k)
    left, right = value(k, depth - 1), value(k, depth - 1)
    return k.pick(
        lambda: f"({left} {k.one_of(*'+-*^&|')} {right})",
        lambda: f"({left} {k.one_of('+', '-', '<<', '>>')} {right})",
        lambda: f"({left} {k.one_of(*'/%')} ({right} | 1))",
        lambda: f"({condition(k, 0)} ? {left} : {right})",
        lambda: f"twist({left}, {right})",
        lambda: f"{k.one_of('rotate', 'mul_hi', 'add_sat', 'rhadd')}({left}, {right})",
        lambda: f"(uint)((long)(int){left} * {right} {k.one_of('>> 19', '/ 1000003', '% 77777')})",
        lambda: f"sum4(shuffle(v, (uint4)({left}) + (uint4)(0, 1, 3, {right})))",
        lambda: vector(k, left, right),
        lambda: real(k, left, right),
    )


def condition(k, depth=1):
    compare = k.one_of("<", ">=", "==", "!=", ">")
    if depth > 0 and k.chance(0.3):
        return f"({condition(k, 0)} {k.one_of('&&', '||')} {condition(k, depth - 1)})"
    return k.pick(
        lambda: f"({index(k, 1)} {compare} {shared(k)})",
        lambda: f"((int)({index(k, 1)} - 4) {compare} (int){shared(k)})",
        lambda: f"({value(k, depth)} % 3 {compare} 1)",
        lambda: f"({shared(k)} {compare} {number(k)})",
    )


def data_condition(k):
    """True for some work-items, and nobody can tell which before the launch."""
    return f"(in[(id + {index(k, 1)}) % {INPUT_SIZE}u] % 8 < {k.one_of(1, 4, 7)})"
