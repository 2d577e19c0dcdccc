"""Kernels written in the ways that people put them into Python. Each reads out of bounds at a number of its own."""

import textwrap
from pathlib import Path
from string import Template

import mako.template
import pyopencl.array as cla
from kernel_library import IMPORTED
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.reduction import ReductionKernel
from pyopencl.scan import GenericScanKernel

from prelude import buffer, cl, ctx, np, queue


def run(source, options=()):
    for kernel in cl.Program(ctx, source).build(list(options)).all_kernels():
        kernel(queue, (8,), (4,), buffer(np.zeros(8, np.int32)))


run("""\
#define TWICE(x) \
    (2 * (x))
kernel void continued(global int* a) {
    if (a[0] == 7) printf("%d\\n", TWICE(a[0]));
    int unused = a[101];
}""")

run("kernel void escaped(global int* a) {\n\tint first = a[0];\n\tint unused = a[102];\n}")

kind, size = "int", 4
run(f"""
kernel void formatted(global {kind}* a) {{
    local {kind} tile[{size}];
    if (get_local_id(0) < {size}) {{ tile[get_local_id(0)] = ({kind})a[103]; }}
}}""")

run(
    """
    kernel void percent(global %(kind)s* a) {
        %(kind)s remainder = get_global_id(0) %% 2 + a[104];
    }"""  # noqa: UP031
    % {"kind": kind}
)

run(
    Template(
        textwrap.dedent("""
            kernel void dollars(global $kind* a) {
                $kind unused = a[105];
            }""")
    ).substitute(kind=kind)
)

run(
    mako.template.Template("""
    kernel void unrolled(global int* a) {
        int sum = 0;
        % for step in range(3):
            sum += ${step} * get_global_id(0);
            if (${step} == 2) sum += a[106];
        % endfor
    }""").render()
)

pieces = "kernel void appended(global int* a) {\n"
pieces += "    int first = a[0];\n"
pieces += "    int unused = a[107];\n"
run(pieces + "}")

run("kernel void replaced(global TYPE* a) {\n TYPE unused = a[0] + a[108];\n}".replace("TYPE", "int"))

run(IMPORTED)
run(Path(__file__).with_name("on_disk.cl").read_text(), ["-I", str(Path(__file__).parent), "-DAT=111"])

TWINS = [
    f"""
    kernel void first_twin(global {kind}* a) {{
        int unused = a[120];
    }}""",
    f"""
    kernel void second_twin(global {kind}* a) {{
        int unused = a[120];
    }}""",
]
run(TWINS[1])
run(TWINS[0])

generated = "".join(reversed("} ;]031[a = x tni\n{ )a *tni labolg(erehwon diov lenrek"))
run(generated)

x = cla.zeros(queue, 8, np.int32)
ElementwiseKernel(ctx, "int *x", "x[i] = x[i + 140]", "elementwise")(x)
ReductionKernel(ctx, np.int32, "0", "a+b", "x[i + 141]", "int *x", "reduction")(x)
GenericScanKernel(
    ctx, np.int32, "int *x", input_expr="x[i + 142]", scan_expr="a+b", neutral="0", output_statement="x[i] = item;"
)(x)
