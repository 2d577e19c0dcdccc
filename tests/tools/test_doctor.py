"""Each diagnosis, on libraries and vendor files that really are broken in that way."""

import subprocess
import sys
from pathlib import Path

import pytest

from support import LIBRARY


@pytest.fixture
def compile_c(clscope):
    def compile_(output, source, *flags):
        path = clscope.write(output, "")
        subprocess.run(
            ["clang-22", "-fPIC", "-xc", "-", "-xnone", "-o", path, *flags], input=source.encode(), check=True
        )
        return path

    return compile_


@pytest.fixture
def doctor(clscope, host):
    """Runs the doctor where the only vendor files are those under vendors/."""
    clscope.write("vendors/clscope.icd", f"{LIBRARY}\n")

    def run(program=host, **variables):
        return clscope("doctor", "--", program, env={"OCL_ICD_VENDORS": f"{clscope.folder}/vendors/", **variables})

    return run


def fix_for(run, problem):
    assert run.status == 1
    lines = run.stdout.splitlines()
    (index,) = [index for index, line in enumerate(lines) if line.startswith("  problem") and problem in line]
    return lines[index + 1]


def test_a_healthy_setup(doctor):
    run = doctor(sys.executable, PYOPENCL_CTX="CLScope:0")
    assert run.status == 0, run.stdout
    assert "pyopencl/_cl." in run.stdout.splitlines()[1]
    assert "libOpenCL.so.1" in run.stdout.splitlines()[1]
    assert "0: clscope OpenCL Emulator" in run.stdout
    assert "a small kernel ran" in run.stdout


def test_no_platform_at_all(clscope, doctor):
    (clscope.folder / "empty").mkdir()
    assert "vendor file" in fix_for(doctor(OCL_ICD_VENDORS=f"{clscope.folder}/empty/"), "there is none")


def test_broken_vendor_files(clscope, doctor, compile_c):
    crashing = compile_c("crash.so", "__attribute__((constructor)) void f(void) { __builtin_trap(); }", "-shared")
    clscope.write("vendors/crash.icd", f"{crashing}\n")
    clscope.write("vendors/gone.icd", "libgone.so\n")
    clscope.write("vendors/other.icd", "libm.so.6\n")
    clscope.write("vendors/windows.icd", f"{LIBRARY}\r\n".encode())
    run = doctor()
    assert "remove" in fix_for(run, "crash.so does not work: it crashed")
    assert "gone.icd" in fix_for(run, "libgone.so: cannot open")
    assert "other.icd" in fix_for(run, "it has no clGetExtensionFunctionAddress")
    assert "Unix line end" in fix_for(run, "carriage return")
    assert "clscope run" in fix_for(run, "the loader cannot list them")
    assert "a small kernel ran" in run.stdout


def test_an_old_loader_shadows_the_systems(clscope, doctor, compile_c):
    versions = clscope.write("versions", "OPENCL_1.0 { *; };")
    flags = ["-shared", f"-Wl,--version-script={versions},-soname,libOpenCL.so.1"]
    old = compile_c("old/libOpenCL.so.1", "int clGetPlatformIDs(void) { return -1; }", *flags)
    run = doctor(LD_LIBRARY_PATH=str(old.parent))
    assert f"host loads {old}" in run.stdout
    assert "it shadows /" in run.stdout
    assert "libOpenCL.so.1 has it: export LD_LIBRARY_PATH=" in fix_for(run, "lacks the symbol version OPENCL_2.0")


def test_a_missing_library(doctor, compile_c):
    library = compile_c("libneeded.so", "int f(void) { return 0; }", "-shared", "-Wl,-soname,libneeded.so")
    program = compile_c("program", "int f(void); int main(void) { return f(); }", library)
    assert "LD_LIBRARY_PATH" in fix_for(doctor(program), "needs libneeded.so, which is not found")


def test_a_driver_with_no_vendor_file_and_its_fix(clscope, doctor):
    driver = clscope.folder / "libMesaOpenCL.so.1"
    driver.symlink_to(LIBRARY)
    fix = fix_for(doctor(LD_LIBRARY_PATH=str(clscope.folder)), f"the driver {driver} is installed")
    clscope.execute("sh", "-c", fix.split(maxsplit=1)[1].partition(" (")[0])
    assert f"{driver} offers clscope" in doctor(LD_LIBRARY_PATH=str(clscope.folder)).stdout


@pytest.mark.parametrize(
    ("variables", "problem", "fix"),
    [
        ({"PYOPENCL_CTX": "nvidia"}, "PYOPENCL_CTX=nvidia matches no platform", "unset PYOPENCL_CTX"),
        ({"PYOPENCL_CTX": "0", "PYOPENCL_TEST": "amd"}, "PYOPENCL_TEST=amd matches no", "unset PYOPENCL_TEST"),
        ({"PYOPENCL_CTX": "clscope:1"}, "clscope:1 matches no device of clscope", "set PYOPENCL_CTX=clscope"),
        ({"PYOPENCL_TEST": "0:0,geforce"}, "0:0,geforce matches no device", "set PYOPENCL_TEST=0"),
        ({"OCL_ICD_VENDORS": "/nowhere/"}, "/nowhere/, which does not exist", "unset OCL_ICD_VENDORS"),
        ({"CLSCOPE_THREADS": "many"}, "CLSCOPE_THREADS: 'many' is not", "unset CLSCOPE_THREADS"),
    ],
)
def test_variables_that_get_in_the_way(doctor, variables, problem, fix):
    assert fix in fix_for(doctor(**variables), problem)


def test_a_python_without_pyopencl(clscope, doctor):
    script = clscope.write("script", f"#!{sys.executable} -S\n")
    assert "pip install pyopencl" in fix_for(doctor(script), "has no pyopencl")


def test_a_conda_loader_does_not_read_the_systems_vendor_files(clscope, host):
    clscope.write("env/conda-meta/history", "")
    loader = clscope.write("env/lib/libOpenCL.so.1", Path("/usr/lib/x86_64-linux-gnu/libOpenCL.so.1").read_bytes())
    shown = clscope("doctor", "--", host, env={"LD_LIBRARY_PATH": str(loader.parent)}).stdout
    assert f"Vendor files in {clscope.folder}/env/etc/OpenCL/vendors" in shown
    assert "/etc/OpenCL/vendors/pocl.icd is not read" in shown
