"""Options, logs, binaries, linking and what a program tells about its kernels."""

import numpy as np
import pyopencl as cl
import pytest
from array_kernels import build, launch
from hypothesis import given
from hypothesis import strategies as st

STORE = "kernel void k(global int* out) { *out = VALUE; }"
DOUBLING_CALLS = "".join(f"void f{i + 1}() {{ f{i}(); f{i}(); }}" for i in range(40))


def result_of(queue, program):
    out = np.zeros(1, np.int32)
    launch(queue, program.k, 1, out)
    return out[0]


def refusal(context, source, options=""):
    with pytest.raises(cl.Error) as error:
        build(context, source, options)
    return str(error.value)


def from_binary(context, binary):
    return cl.Program(context, context.devices, [binary]).build(cache_dir=False)


@pytest.mark.parametrize(
    "options, value",
    [
        ("-D VALUE=__OPENCL_C_VERSION__", 120),
        ("-DVALUE=__OPENCL_C_VERSION__ -cl-std=CL1.1", 110),
        ("-DVALUE=__OPENCL_C_VERSION__+__OPENCL_VERSION__ -cl-std=CL2.0", 500),
        ("-DVALUE=sizeof(1.0) -cl-single-precision-constant", 4),
        ("-DVALUE=__IMAGE_SUPPORT__+__ENDIAN_LITTLE__+cl_khr_fp64+cl_khr_subgroups", 4),
        ("-DVALUE -cl-opt-disable -cl-denorms-are-zero -cl-no-signed-zeros -cl-kernel-arg-info -g -cl-nv-verbose", 1),
    ],
)
def test_options(context, queue, options, value):
    assert result_of(queue, build(context, STORE, options)) == value


@pytest.mark.parametrize("options", ["-fplugin=x", "-cl-std=CL4.0", "stray"])
def test_an_invalid_option_is_named(context, findings, options):
    message = refusal(context, STORE, options)
    assert "INVALID_BUILD_OPTIONS" in message
    assert f"'{options}'" in message


@pytest.mark.parametrize(
    "source, log",
    [
        ("kernel void k() {\n  oops;\n}", "<source>:2:3: error: use of undeclared identifier 'oops'\n    2 |   oops;"),
        ("int f(int);\nkernel void k() { f(1); }", "<source>:2:19: error: undefined function 'f'"),
        ("extern constant int c;\nkernel void k(global int* p) { *p = c; }", "2:37: error: undefined variable 'c'"),
        (
            "int g(int);\nint f(int n) { return g(n); }\nint g(int n) { return f(n); }\nkernel void k() { f(1); }",
            "<source>:3:23: error: recursive call of 'f'",
        ),
        ('kernel void k() { __asm__("nop"); }', "inline assembly is not supported"),
        ("global char a[1 << 28], b[1];", "with 'b', the program's variables exceed"),
        ("constant char c[1 << 30] = {1};\nkernel void k(global int* p) { *p = c[*p]; }", "'c' exceeds the limit"),
    ],
)
def test_what_cannot_run_is_refused_with_its_place(context, source, log):
    assert log in refusal(context, source, "-cl-std=CL3.0")


def test_warnings_follow_the_options(context):
    source = "#pragma OPENCL EXTENSION cl_khr_subgroups : enable\nkernel void k() { 1 == 2; }"
    with pytest.warns(cl.CompilerWarning):
        log = build(context, source, "").get_build_info(context.devices[0], cl.program_build_info.LOG)
    assert log.startswith("<source>:2:21: warning: equality comparison result unused")
    assert not build(context, source, "-w").get_build_info(context.devices[0], cl.program_build_info.LOG)
    assert "error: equality comparison" in refusal(context, source.split("\n")[1], "-Werror")


def test_what_older_compilers_only_warn_about_is_accepted(context, queue):
    source = "kernel void k(global int* out) { global int2* pair = out; const one = 1; pair->x = one; }"
    assert result_of(queue, build(context, source, "-w")) == 1
    assert "error: incompatible pointer types" in refusal(context, source, "-Werror")


def test_a_long_generated_expression_is_compiled(context):
    source = "kernel void k(global int* out) { int x = *out + 1; *out = x" + " + x" * 20000 + "; }"
    assert build(context, source).kernel_names == "k"


@pytest.mark.parametrize(
    "source, log",
    [
        ("kernel void k(int x) { x = x" + "+x" * 200_000 + "; }", "statement is longer than the limit"),
        ("kernel void k(int x) { x = " + "!" * 200_000 + "x; }", "nested too deeply"),
        ("void f0() {}" + DOUBLING_CALLS + "kernel void k() { f40(); }", "with all its calls inlined"),
    ],
    ids=["long", "deep", "wide"],
)
def test_a_program_past_a_limit_is_refused(context, source, log):
    assert log in refusal(context, source)


def test_a_binary_holds_its_includes_however_they_were_saved(context, queue, tmp_path):
    folder = tmp_path / "en-têtes and more"
    (folder / "empty").mkdir(parents=True)
    (folder / "outer.h").write_bytes(b'\xef\xbb\xbf// caf\xe9\r\n#include "inner.h"\r\n#define VALUE \\\r\n\tINNER + 1')
    (folder / "inner.h").write_text("#define INNER 41\n")
    program = build(context, '#include "../outer.h"\n' + STORE, ["-I", f'"{folder}/empty"'])
    for header in folder.glob("*.h"):
        header.unlink()
    assert result_of(queue, from_binary(context, program.binaries[0])) == 42


@given(data=st.data())
def test_a_damaged_binary_is_refused(context, data):
    binary = bytearray(build(context, STORE, "-DVALUE=1").binaries[0])
    place = data.draw(st.integers(1, len(binary) - 1))
    if data.draw(st.booleans()):
        del binary[place:]
    else:
        binary[place] ^= data.draw(st.integers(1, 255))
    with pytest.raises(cl.Error, match="INVALID_BINARY"):
        from_binary(context, bytes(binary))


@pytest.mark.filterwarnings("ignore:Pre-build attribute access")
def test_objects_and_libraries_are_linked(context, queue):
    def compiled(source, **options):
        return cl.Program(context, source).compile(**options)

    header = cl.Program(context, "int twice(int);\ninline int one(void) { return 1; }")
    headers = [("lib/twice.h", header)]
    main = compiled("#include <lib/twice.h>\n" + STORE, options=["-DVALUE=twice(20)+one()"], headers=headers)
    helper = compiled('#include "lib/twice.h"\nint twice(int x) { return 2 * x + one(); }', headers=headers)
    library = cl.link_program(context, [helper], ["-create-library"])
    executable = cl.link_program(context, [main, library])
    assert result_of(queue, executable) == result_of(queue, from_binary(context, executable.binaries[0])) == 42
    for inputs in ([main], [main, helper, library]):
        with pytest.raises(cl.Error, match="LINK_PROGRAM_FAILURE"):
            cl.link_program(context, inputs)


def test_kernels_describe_themselves(context):
    source = """
        typedef unsigned int Count;
        kernel __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uint4)))
        void k(global const float4* restrict a, local volatile Count* b, write_only image2d_t c, unsigned short d) {
          local float3 tile[10];
          tile[d] = 0;
        }"""
    kernel = build(context, source, "-cl-kernel-arg-info").k
    info, qualifier = cl.kernel_arg_info, cl.kernel_arg_type_qualifier
    assert [
        [kernel.get_arg_info(i, q) for q in (info.NAME, info.TYPE_NAME, info.TYPE_QUALIFIER)] for i in range(4)
    ] == [
        ["a", "float4*", qualifier.CONST | qualifier.RESTRICT],
        ["b", "Count*", qualifier.VOLATILE],
        ["c", "image2d_t", qualifier.NONE],
        ["d", "ushort", qualifier.NONE],
    ]
    assert kernel.get_arg_info(2, info.ACCESS_QUALIFIER) == cl.kernel_arg_access_qualifier.WRITE_ONLY
    assert kernel.attributes == "reqd_work_group_size(4,2,1) vec_type_hint(uint4)"
    assert kernel.get_work_group_info(cl.kernel_work_group_info.LOCAL_MEM_SIZE, context.devices[0]) == 160


def test_an_opencl_1_2_device_refuses_newer_language_by_name(clscope):
    script = """
        from prelude import cl, ctx
        for source, options in [("", "-cl-std=CL3.0"), ("kernel void k() { get_sub_group_id(); }", "")]:
            try:
                cl.Program(ctx, source + " ").build(options, cache_dir=False)
            except cl.Error as error:
                print(error)
        """
    output = clscope.run(script, "--cl-version", "1.2").stdout
    assert "'-cl-std=CL3.0' is newer than this device" in output
    assert "undeclared identifier 'get_sub_group_id'" in output


def test_blocks_can_be_debugged(clscope):
    script = """
        from prelude import buffer, cl, ctx, np, queue
        source = "kernel void k(global int* p) { int n = 2; int (^f)(int) = ^(int v) { return v * n; }; *p = f(21); }"
        out = np.zeros(1, np.int32)
        memory = buffer(out)
        cl.Program(ctx, source).build("-cl-std=CL2.0").k(queue, (1,), None, memory)
        cl.enqueue_copy(queue, out, memory)
        print("result", out[0])
        """
    assert "result 42" in clscope.debug(script, "continue").stdout
