"""Programs in C and C++, and other drivers in the same process."""

import shutil
import sys
from pathlib import Path

import pytest

from support import FINDINGS_STATUS, LIBRARY

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(scope="module")
def c_program(compile_program):
    return compile_program(PROGRAMS / "sum.c")


def test_a_c_program_that_asks_for_a_gpu_runs_silently(clscope, c_program):
    run = clscope.run([c_program], "--checks", "leak")
    assert (run.status, run.stdout, run.stderr) == (0, "32896\n", "")


def test_without_the_launcher_the_device_answers_only_to_its_type(clscope, c_program):
    alone = {"OCL_ICD_VENDORS": str(LIBRARY)}
    assert clscope.execute(c_program, env=alone).status == 1
    assert clscope.execute(c_program, env=alone | {"CLSCOPE_DEVICE_TYPE": "gpu"}).stdout == "32896\n"


def test_use_after_release_shows_three_lines(clscope, c_program):
    run = clscope.run([c_program, "stale"])
    (finding,) = run.findings
    assert run.status == FINDINGS_STATUS
    assert "buffer is a cl_mem that has been released" in finding["message"]
    assert '"stale"' in finding["location"]["text"]
    created, released = (place["location"]["text"] for place in finding["related"])
    assert "clCreateBuffer" in created
    assert "clReleaseMemObject" in released


def test_calls_that_fail_because_of_an_earlier_one_are_no_findings(clscope, compile_program):
    run = clscope.run([compile_program(PROGRAMS / "careless.c")])
    assert run.stdout == "-52 -57 -57 -57"
    cause, other = (finding["location"]["text"] for finding in run.findings)
    assert ("&wide" in cause, "&unrelated" in other) == (True, True)


def test_leaks_are_listed_only_on_request(clscope, c_program):
    assert clscope.run([c_program, "leak"]).findings == []
    (finding,) = clscope.run([c_program, "leak"], "--checks", "leak").findings
    assert finding["kind"] == "leak"
    assert "clCreateBuffer" in finding["location"]["text"]


def test_a_cpp_program_runs_and_its_static_objects_are_no_leak(clscope, compile_program):
    run = clscope.run([compile_program(PROGRAMS / "squares.cc")], "--checks", "leak")
    assert (run.status, run.stdout, run.stderr) == (0, "1 4 9 16 ", "")


def test_clinfo_asks_nothing_that_is_refused(clscope):
    run = clscope.run(["clinfo"])
    assert (run.status, run.findings) == (0, [])
    assert "clscope OpenCL Emulator" in run.stdout
    assert ": error -" not in run.stdout


def test_one_process_runs_a_kernel_on_clscope_and_on_pocl(clscope):
    vendors = clscope.write("vendors/clscope.icd", f"{LIBRARY}\n").parent
    shutil.copy("/etc/OpenCL/vendors/pocl.icd", vendors)
    script = clscope.write(
        "both.py",
        """
        import numpy as np
        import pyopencl as cl

        platforms = sorted(cl.get_platforms(), key=lambda platform: platform.name)
        for platform in platforms + platforms[:1]:
            ctx = cl.Context(platform.get_devices())
            queue = cl.CommandQueue(ctx)
            result = np.empty(4, np.int32)
            out = cl.Buffer(ctx, cl.mem_flags.WRITE_ONLY, result.nbytes)
            source = "kernel void k(global int* p) { p[get_global_id(0)] = 3 * get_global_id(0); }"
            cl.Program(ctx, source).build().k(queue, result.shape, None, out)
            cl.enqueue_copy(queue, result, out)
            print(platform.name.split()[0], result)
        """,
    )
    run = clscope.execute(sys.executable, script, env={"OCL_ICD_VENDORS": f"{vendors}/", "CLSCOPE_ENGINE": "jit"})
    assert run.stdout.splitlines() == ["Portable [0 3 6 9]", "clscope [0 3 6 9]", "Portable [0 3 6 9]"], run.stderr
