import sys
from xml.etree import ElementTree

import pytest

pytestmark = pytest.mark.usefixtures("kernels")

SUITE = """
    import subprocess
    import pytest
    from kernels import *

    def test_bug(): overrun(*arguments)
    def test_same_bug_again(): overrun(*arguments)
    def test_own_failure(): overrun(*arguments); assert 1 == 2
    def test_in_child(): subprocess.run([HOST, "shift.cl"], check=True)
    def test_correct():
        assert [platform.name for platform in cl.get_platforms()] == ["clscope OpenCL Emulator"]
        fill(*arguments)
        assert clscope.findings() == []

    @pytest.mark.clscope_expect("out-of-bounds")
    def test_expected(): overrun(*arguments)
    @pytest.mark.clscope_expect("out-of-bounds")
    def test_expected_but_absent(): fill(*arguments)
    @pytest.mark.xfail(strict=True)
    def test_xfail(): overrun(*arguments)
"""
PYTEST = ["-m", "pytest", "--clscope", "-p", "no:hypothesispytest"]


@pytest.mark.parametrize("flags", [[], ["-n", "2"]])
def test_a_finding_fails_just_its_own_test(clscope, buggy, flags):
    clscope.write("conftest.py", "import pyopencl\npyopencl.get_platforms()")
    clscope.write("test_suite.py", SUITE.replace("HOST", repr(str(buggy[0]))))
    run = clscope.execute(sys.executable, *PYTEST, "--junitxml=out.xml", *flags)
    cases = ElementTree.parse(clscope.folder / "out.xml").iter("testcase")
    failures = {case.get("name"): failure.text for case in cases for failure in case.iter("failure")}

    assert "5 failed, 2 passed, 1 xfailed" in run.stdout
    for name in ("test_bug", "test_same_bug_again"):
        assert "error: out-of-bounds: read of a[8]" in failures[name]
        assert f"in {name}" in failures[name]
        assert f"debug: pytest --clscope --pdb test_suite.py::{name}" in failures[name]
    assert "assert 1 == 2" in failures["test_own_failure"]
    assert "a process that this test started" in failures["test_in_child"]
    assert "expected a finding of kind out-of-bounds" in failures["test_expected_but_absent"]
    assert run.stdout.count("error: out-of-bounds: read of a[8], but 'a' holds 8 ints\n   ") == 3


def test_the_marker_takes_any_spelling_of_a_kind_and_names_an_unknown_one(clscope):
    marked = "@pytest.mark.clscope_expect({!r})\ndef test_{}(): overrun(*arguments)\n"
    tests = [marked.format(kind, number) for number, kind in enumerate(["Bounds", "overflow", ["bounds"]])]
    clscope.write("test_suite.py", "import pytest\nfrom kernels import *\n" + "".join(tests))
    run = clscope.execute(sys.executable, *PYTEST)
    assert "1 passed, 2 errors" in run.stdout
    assert "clscope_expect: 'overflow' is not a kind of finding" in run.stdout


def test_a_finding_outside_any_test_fails_the_run(clscope):
    clscope.write("test_suite.py", "from kernels import *\noverrun(*arguments)\ndef test_fill(): fill(*arguments)")
    run = clscope.execute(sys.executable, *PYTEST)
    assert run.status == 1
    assert "1 passed" in run.stdout
    assert "error: out-of-bounds" in run.stdout.partition("outside any test")[2]


def test_pdb_opens_the_kernel_debugger_at_the_finding(clscope, terminal):
    clscope.write("test_suite.py", "from kernels import *\ndef test_bug(): fill(*arguments); overrun(*arguments)")
    child = terminal(*PYTEST, "--pdb")
    child.expect_exact("(clscope) ")
    assert "out-of-bounds: read of a[8]" in child.before
    child.sendline("print get_global_id(0)")
    child.expect_exact("$1 = 7")
    child.sendline("continue")
    child.expect_exact("1 failed")
