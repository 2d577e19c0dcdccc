"""Past each limit of docs/limits.md comes a clear error, under a cap on memory and time, and the program goes on."""

import json

import pytest

from support.sanitizers import skip_under_sanitizers

STILL_WORKS = """
attempt(lambda: build("kernel void k(global int* a) { *a = 1; }").k(queue, (1,), None, buffer(np.int32([0]))).wait())
"""
DOUBLING = "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(60))


def kernel(body, before=""):
    return f"{before}\nkernel void k(global int* a) {{ int x = a[0];\n{body}\na[0] = x; }}"


def attempts(clscope, *actions, flags=()):
    """The outcome of each Python expression, and the run."""
    lines = "".join(f"attempt(lambda: {action})\n" for action in actions)
    run = clscope.run(f"from prelude import *\nfrom capped import *\n{lines}{STILL_WORKS}", *flags)
    *outcomes, last = map(json.loads, run.stdout.splitlines())
    assert (len(outcomes), last) == (len(actions), "fine"), run.stderr
    return outcomes, run


REFUSED_SOURCES = {
    "size": (lambda: "//" + "x" * (64 << 20), "the source exceeds the limit of 67108864 bytes"),
    "brackets": (lambda: kernel("x = " + "(" * 5000 + "x" + ")" * 5000 + ";"), "exceeded maximum of 4096"),
    "scopes": (lambda: kernel("if (0) ; else " * 9000 + ";"), "nested too deeply"),
    "labels": (lambda: kernel("".join(f"l{n}: " for n in range(200_000)) + ";"), "nested too deeply"),
    "directive": (lambda: "#if " + "(" * 2_000_000, "directives are nested too deeply"),
    "empty macros": (lambda: "#define A0\n" + DOUBLING + "A60", "the macros expand to more than the limit"),
    "copied arguments": (
        lambda: "#define M(x)" + " x" * 1000 + "\nM(M(M(M(1))))",
        "the macros expand to more than the limit",
    ),
    "strings": (lambda: "#define S(x) #x\n#define X(x) S(x)\n" + "X(" * 40 + ")" * 40, "limit of 65536 bytes"),
    "names": (
        lambda: "#define P(x) x##x\n#define X(x) P(x)\n" + "X(" * 40 + "a" + ")" * 40,
        "limit of 268435456 bytes",
    ),
    "members": (
        lambda: kernel(
            "S40 s;", "typedef char S0;" + "".join(f"typedef struct {{ S{n} a, b[1]; }} S{n + 1};" for n in range(40))
        ),
        "this type has more members than the limit of 100000",
    ),
    "ranges": (
        lambda: "constant char t" + "[2]" * 27 + "=" + "{[0 ... 1] =" * 27 + "1" + "}" * 27 + ";",
        "these ranges are nested deeper than the limit of 8",
    ),
    "includes": (lambda: '#include "0.h"', "included more often than the limit of 100000"),
    "endless include": (lambda: '#include "k.cl"\n' * 2, "#include nested too deeply"),
    "typedefs": (
        lambda: "typedef int t0;" + "".join(f"typedef const t{n} t{n + 1};" for n in range(100_000)),
        "this chain of typedefs is longer than the limit of 1024",
    ),
    "large include": (lambda: '#include "large.h"', "large.h' exceeds the limit of 67108864 bytes"),
    "table": (lambda: "constant int t[] = {[0 ... 1000000000] = 1};", "OUT_OF_HOST_MEMORY"),
    # Clang recurses without end on the name of this function.
    "crash": (
        lambda: kernel("f(0);", "__attribute__((overloadable)) void f(global struct Undeclared* p) {}"),
        "internal compiler error: Segmentation fault",
    ),
}


@pytest.mark.parametrize("case", REFUSED_SOURCES)
def test_a_source_past_a_limit(clscope, case):
    make, error = REFUSED_SOURCES[case]
    clscope.write("k.cl", make().encode())
    with (clscope.folder / "large.h").open("wb") as sparse:
        sparse.truncate(1 << 30)
    for depth in range(40):
        clscope.write(f"{depth}.h", f'#include "{depth + 1}.h"\n' * 2 * (depth < 39))
    (outcome,), run = attempts(clscope, 'build(open("k.cl").read())')
    assert error in outcome
    assert (run.status, run.stderr) == (0, "")


def test_a_launch_past_a_limit(clscope):
    def launch(source, *arguments, size=1):
        return f"build({source!r}).k(queue, ({size},), ({size},), {', '.join(arguments)})"

    one = "buffer(np.int32([0]))"
    samplers = ", ".join(f"sampler_t s{n}" for n in range(33))
    outcomes, run = attempts(
        clscope,
        launch(kernel("char p[9 << 20]; p[x] = 1;"), one),
        launch(kernel("local char p[65537]; p[x] = 1;"), one),
        launch("typedef struct { char c[40000]; } S; kernel void k(S s) {}", "bytes(40000)"),
        launch(f"kernel void k({samplers}) {{}}", "*[cl.Sampler(ctx, 0, 0x1130, 0x1140)] * 33"),
        launch(kernel("char p[4 << 20]; p[x] = 1; barrier(1); x = p[x];"), one, size=1024),
    )
    assert ["OUT_OF_RESOURCES" in outcome for outcome in outcomes] == [True] * 5
    for reason in (
        "bytes of private memory for each work-item, but the device has 8388608",
        "needs 65537 bytes of local memory, but the device has 65536",
        "needs 40000 bytes of arguments, but the device has 32768",
        "needs 33 samplers, but the device has 32",
        "a work-group needs over 2 GiB of private memory",
    ):
        assert reason in run.stderr


def test_an_allocation_past_the_limit_or_the_memory(clscope):
    largest = "ctx.devices[0].max_mem_alloc_size"
    outcomes, _ = attempts(
        clscope, f"cl.Buffer(ctx, 0, {largest} + 1)", "cap_memory(1 << 29)", f"cl.Buffer(ctx, 0, {largest})"
    )
    assert "INVALID_BUFFER_SIZE" in outcomes[0]
    assert "OUT_OF_HOST_MEMORY" in outcomes[2]


def test_printing_past_the_limit(clscope, host):
    clscope.write("k.cl", kernel(f'x = 0; for (int n = 0; n < 100000; ++n) printf("{"x" * 1000}");').encode())
    run = clscope.run(["sh", "-c", '"$@" | wc -c', "sh", host, "k.cl"], "--fast")
    assert 60 << 20 < int(run.stdout) <= 64 << 20
    assert run.stderr == "clscope: warning: kernel 'k' printed more than a launch's limit of 64 MiB; the rest is lost\n"


@pytest.mark.parametrize("engine", ["interpreter", "jit"])
@skip_under_sanitizers("their allocators reserve all their addresses at the start")
def test_memory_that_runs_out_at_any_point_gives_an_error(clscope, engine):
    source = kernel("".join(f"if (x & {n}) x += sin((float)a[x & 1]);\n" for n in range(40)))
    launch = f"build({source!r}).k(queue, (1,), None, buffer(np.int32([0, 0]))).wait()"
    # The compiler's stack alone takes 256 MiB of addresses.
    caps = [64 << 20, *range(256 << 20, 264 << 20, 1 << 19), 1 << 30]
    outcomes, _ = attempts(
        clscope,
        "__import__('pyopencl.invoker')",
        *[f"(cap_memory({cap}), {launch})" for cap in caps],
        flags=("--engine", engine),
    )
    assert "OUT_OF_HOST_MEMORY" in outcomes[1]
    assert outcomes[-1] == "fine"


LARGE_KERNELS = {
    "table": (
        kernel("x = t[x + 299000];", "constant int t[] = {" + "".join(f"{n}," for n in range(300_000)) + "};"),
        299001,
    ),
    "enum": (kernel("x = e69999;", "enum E {" + "".join(f"e{n} = {n}," for n in range(70_000)) + "};"), 69999),
    "conditions": (
        kernel("x = x > 0" + "".join(f" && x != {n + 2}" for n in range(500)) + " && (a[1] = 9) || a[2];"),
        1,
    ),
    "statements": (kernel("x = x * 3 % 1000003 ^ x >> 20;" * 6000), pow(3, 6000, 1000003)),
    "ranges": (
        kernel(
            "x = t[x][3];",
            "constant int t[][4] = {" + "".join(f"{{[0 ... 1] = 0, [2 ... 3] = {n}}}," for n in range(20)) + "};",
        ),
        1,
    ),
    "cases": (
        kernel(
            "for (int n = -900 * x; n < 900; ++n) { int y = 5; switch (n) {"
            + "".join(f"case {n}: y = {n % 7}; case {n + 1}: break;" for n in range(798, -800, -3))
            + "} x += y * (n + 900); }"
        ),
        1 + sum((n % 7 if abs(n) < 800 and n % 3 == 0 else 5) * (n + 900) for n in range(-900, 900)),
    ),
    "large angles": (kernel("x += sin(x * 1e9f) < -2;" * 9 + "x = 1000 * sin(x * 1e9f);"), 545),
}


@pytest.mark.parametrize("engine", ["interpreter", "jit"])
def test_large_generated_kernels_are_right(clscope, engine):
    clscope.write("sources.json", json.dumps([source for source, _ in LARGE_KERNELS.values()]))
    script = """
        import json
        from prelude import *
        for source in json.load(open("sources.json")):
            values = np.int32([1, 0, 0])
            memory = buffer(values)
            cl.Program(ctx, source).build("-w", cache_dir=False).k(queue, (1,), None, memory)
            cl.enqueue_copy(queue, values, memory)
            print(values[0])
    """
    run = clscope.run(script, "--engine", engine)
    assert (run.status, list(map(int, run.stdout.split()))) == (0, [result for _, result in LARGE_KERNELS.values()])
