"""The interpreter gives compiled code's bits, also for IR that ordinary OpenCL C seldom leads to."""

import random
import textwrap

import pytest

WIDTHS = (7, 16, 33, 64, 65, 128)
OPERATIONS = (
    *(f"a {operator} b" for operator in ("+", "-", "*", "&", "|", "^", "<", ">=", "==")),
    "a / ((b & 62) | 1)",
    "a % ((b & 62) | 1)",
    "a << (y & 3)",
    "a >> (y % 7)",
    "x & 1 ? a : b",
)
BUILTINS = (
    "__builtin_bswap64(x)",
    "__builtin_bitreverse32(x)",
    "__builtin_rotateright16(x, y)",
    "__builtin_elementwise_add_sat((char)x, (char)y)",
    "__builtin_elementwise_sub_sat(x, y)",
    "({ int r; __builtin_mul_overflow((int)x, (int)y, &r) + 2 * (uint)r; })",
    "({ ulong r; __builtin_add_overflow(x, y, &r) + 2 * r; })",
    "__builtin_reduce_max(as_char8(x)) + __builtin_reduce_xor(as_ushort4(y))",
    "as_ulong(as_uchar8(x).s73105462 + (uchar8)(uchar)y)",
    "as_short4(x)[y & 3]",
    "({ uchar8 v = as_uchar8(x); v[y & 7] = 1; as_ulong(v); })",
    "({ ulong p = x, q = y; for (int i = 0; i < (y & 7); i++) { ulong t = p; p = q; q = t + i; } p - q; })",
    "({ ulong r = 0; switch (x & 7) { case 1: r = 5; case 2: r += y; break; default: r = x; } r; })",
    "as_uint((float)x) + as_ulong((double)(long)y)",
    "(ulong)(int)(as_float((uint)x & 0x5fffffffu)) + (ulong)as_double(y >> 2)",
    "as_ushort((half)(int)(x & 4095) * (half)0.37f + (half)(char)y)",
    "__builtin_isnormal(as_float((uint)x)) + 2 * (as_double(x) < as_double(y)) + 4 * (as_double(x) != as_double(y))",
    "mul_hi(x, y) ^ mad_sat((long)x, (long)y, 7L)",
)


def statements():
    for width in WIDTHS:
        for sign in ("signed", "unsigned"):
            kind = f"{sign} _BitInt({width})"
            start = (
                f"{kind} a = x, b = y;" if width <= 64 else f"{kind} a = ({kind})x << 61 | y, b = ({kind})y << 63 ^ x;"
            )
            for operation in OPERATIONS:
                yield f"{{ {start} {kind} r = {operation}; *out++ = (ulong)r + (ulong)(r >> {width - 3}); }}"
    for builtin in BUILTINS:
        yield f"*out++ = {builtin};"


@pytest.fixture(scope="module")
def script():
    choose = random.Random(1)
    edges = [0, 1, 2**31, 2**63, 2**63 - 1, 2**64 - 1]
    inputs = [value for x in edges for y in edges for value in (x, y)] + [choose.getrandbits(64) for _ in range(56)]
    body = list(statements())
    return textwrap.dedent('''
        from prelude import cl, np, ctx, queue, buffer
        inputs, results = np.array({inputs}, np.uint64), np.zeros((64, {count}), np.uint64)
        out = buffer(results)
        cl.Program(ctx, """
            #pragma OPENCL EXTENSION cl_khr_fp16 : enable
            kernel void k(global const ulong2 *in, global ulong *out) {{
                ulong x = in[get_global_id(0)].x, y = in[get_global_id(0)].y;
                out += get_global_id(0) * {count};
                {body}
            }}""").build("-w").k(queue, (64,), (1,), buffer(inputs), out)
        cl.enqueue_copy(queue, results, out)
        for column in results.T:
            print(*column)
    ''').format(inputs=inputs, count=len(body), body="\n".join(body))


def test_odd_widths_and_rare_intrinsics(clscope, script):
    interpreted, compiled = (clscope.run(script, "--fast", "--engine", engine) for engine in ("interpreter", "jit"))
    assert (interpreted.stderr, compiled.stderr) == ("", "")
    rows = zip(statements(), interpreted.stdout.splitlines(), compiled.stdout.splitlines(), strict=True)
    assert [statement for statement, ours, theirs in rows if ours != theirs] == []
