"""Where --report, --log and --trace write, and what they must never replace."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support import LAUNCHER, LIBRARY

OUTPUTS = ["--report", "--log", "--trace"]


@pytest.mark.parametrize("flag", OUTPUTS)
@pytest.mark.parametrize(
    ("name", "content"),
    [("simulation", Path("/bin/true").read_bytes()), ("simulation", b"#!/bin/sh\n"), ("solve.py", b"import sys\n")],
    ids=["executable", "script", "python"],
)
def test_a_forgotten_value_does_not_overwrite_the_program(clscope, flag, name, content):
    path = clscope.write(name, content)
    run = clscope("run", flag, f"./{name}", "100")
    assert (run.status, f"{flag}: {name} is a program" in run.stderr) == (2, True)
    assert path.read_bytes() == content


@pytest.mark.parametrize("flag", OUTPUTS)
@pytest.mark.parametrize(
    "words",
    [["--", "cat", "link"], ["--", "true", "--input=mine"], ["--suppressions", "mine", "true"], ["-x", "mine", "true"]],
)
def test_an_input_is_not_overwritten(clscope, flag, words):
    path = clscope.write("mine", "hang\n")
    (clscope.folder / "link").symlink_to(path)
    run = clscope("debug", flag, "./mine", *words)
    assert (run.status, f"{flag}: mine is an input" in run.stderr) == (2, True)
    assert path.read_text() == "hang\n"


def test_two_outputs_share_no_file(clscope):
    path = clscope.write("out", "earlier")
    run = clscope("run", "--report", "out", "--trace", "./out", "--", "true")
    assert (run.status, "--trace: out is that of --report too" in run.stderr) == (2, True)
    assert path.read_text() == "earlier"
    assert clscope("run", "--report", os.devnull, "--log", os.devnull, "--", "true").status == 0


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_a_report_shares_a_redirected_stdout_with_the_program(clscope, buggy, name):
    program = ["sh", "-c", 'echo before; "$@"; echo after', "sh", *buggy]
    clscope.execute("sh", "-c", '"$@" > out', "sh", LAUNCHER, "run", "--report", name, "--", *program)
    before, report, *_, after = (clscope.folder / "out").read_text().splitlines()
    assert (before, json.loads(report)["kind"], after) == ("before", "out-of-bounds", "after")


def test_a_named_pipe_gets_the_report(clscope, buggy):
    os.mkfifo(clscope.folder / "pipe")
    with subprocess.Popen(["cat", clscope.folder / "pipe"], stdout=subprocess.PIPE) as reader:
        assert clscope("run", "--report", "pipe", "--", *buggy).status == 86
        assert json.loads(reader.stdout.read())["kind"] == "out-of-bounds"


def test_without_the_launcher_an_edited_sarif_file_is_kept(clscope, buggy):
    variables = {"OCL_ICD_VENDORS": str(LIBRARY), "CLSCOPE_REPORT": "found.SARIF"}
    for _ in range(2):
        clscope.execute(*buggy, env=variables)
    path = clscope.folder / "found.SARIF"
    document = json.loads(path.read_text())
    assert len(document["runs"][0]["results"]) == 2

    path.write_text(json.dumps(document, indent=2))
    run = clscope.execute(*buggy, env=variables)
    assert "cannot add to" in run.stderr
    assert "error: out-of-bounds" in run.stderr
    assert json.loads(path.read_text()) == document


def test_a_finding_counts_when_the_program_has_no_descriptor_left(clscope):
    run = clscope.run("""
        import contextlib, os, resource
        from prelude import *
        kernel = cl.Program(ctx, "kernel void k(global int* a) { a[1] = 0; }").build().k
        kernel.set_arg(0, a := cl.Buffer(ctx, 0, 4))
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        with contextlib.suppress(OSError):
            while True:
                os.dup(0)
        cl.enqueue_nd_range_kernel(queue, kernel, (1,), None).wait()
        os._exit(0)
    """)
    assert (run.status, "error: out-of-bounds" in run.stderr) == (86, True)
