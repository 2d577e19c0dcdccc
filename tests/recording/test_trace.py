import json
import os
import sys

import pytest
from recordings import POCL

from support import LAUNCHER

SCRIPT = '''
    from prelude import *
    program = cl.Program(ctx, """
        kernel void greet(global int* a, int n) { printf("hello %d\\\\n", n); a[0] = a[n]; }
    """).build()
    values, greet = buffer(np.zeros(2, np.int32)), program.greet
    for n in (1, 2):
        greet(queue, (1,), (1,), values, np.int32(n))
    cl.enqueue_copy(queue, np.zeros(2, np.int32), values)
    try:
        cl.Kernel(program, "absent")
    except cl.Error:
        pass
'''
COMMANDS = [("run",), ("record", "-o", "out"), ("record", "-o", "out", "--launch", "2", *POCL)]


def traced(clscope, command, target):
    return clscope(*command, "--trace", target, "--", sys.executable, clscope.write("script.py", SCRIPT).name)


@pytest.mark.parametrize("command", COMMANDS)
def test_chrome_trace(clscope, command):
    clscope.write("trace.json", "left by an earlier run")
    traced(clscope, command, "trace.json")
    events = json.loads((clscope.folder / "trace.json").read_text())["traceEvents"]
    assert all({"name", "cat", "ph", "ts", "pid", "tid"} <= event.keys() for event in events)

    def having(key, value):
        return [event for event in events if event[key] == value]

    launches, calls = having("cat", "launch"), having("name", "clEnqueueNDRangeKernel")
    assert [(each["name"], each["args"]["launch"]) for each in launches] == [("greet", 1), ("greet", 2)]
    for launch, call in zip(launches, calls, strict=True):
        assert call["ts"] <= launch["ts"] <= launch["ts"] + launch["dur"] <= call["ts"] + call["dur"]
    assert [(each["name"], each["args"]) for each in having("cat", "transfer")] == [
        ("clEnqueueReadBuffer", {"bytes": 8})
    ]
    assert having("name", "clCreateKernel")[-1]["args"] == {"kernel": "absent", "error": "CL_INVALID_KERNEL_NAME"}
    findings = [(each["name"], each["args"]["at"]) for each in having("cat", "finding")]
    assert findings == ([] if "portable" in command else [("out-of-bounds", "script.py:3")])


@pytest.mark.parametrize("command", [COMMANDS[0], COMMANDS[2]])
def test_text_is_in_order_with_printf(clscope, command):
    lines = traced(clscope, command, "-").stdout.splitlines()
    assert [line for line in lines if line.startswith(("[launch]", "[transfer]", "hello"))] == [
        "[launch] greet: launch 1, global 1, local 1",
        "hello 1",
        "[launch] greet: launch 2, global 1, local 1",
        "hello 2",
        "[transfer] clEnqueueReadBuffer: bytes 8",
    ]
    finding = "[finding] out-of-bounds: read of a[2], but 'a' holds 2 ints, at script.py:3, launch 2"
    assert (lines[lines.index("hello 2") + 1] == finding) == ("run" in command)


def test_processes_share_one_trace(clscope, steps):
    clscope("run", "--trace", "trace.json", "--", "sh", "-c", '"$0" 300 & "$0" 300; wait', steps)
    events = json.loads((clscope.folder / "trace.json").read_text())["traceEvents"]
    launches = [event["pid"] for event in events if event["cat"] == "launch"]
    assert (len(launches), len(set(launches))) == (600, 2)


def test_a_stream_gets_text_and_keeps_what_it_held(clscope, steps):
    log = clscope.write("log", "earlier\n")
    run = clscope.execute("sh", "-c", '"$0" run --trace /dev/stderr -- "$1" 1 2>>log', LAUNCHER, steps)
    assert (run.status, run.stdout) == (0, "1\n")
    assert log.read_text().startswith("earlier\n[api] ") and "[launch] advance: launch 1" in log.read_text()


@pytest.mark.parametrize(("target", "reason"), [("absent/trace.json", "No such file"), ("pipe", "not a regular file")])
def test_a_trace_that_cannot_be_written_stops_the_run_before_it_starts(clscope, steps, target, reason):
    os.mkfifo(clscope.folder / "pipe")
    run = clscope("run", "--trace", target, "--", steps, 1)
    assert (run.status, run.stdout, target in run.stderr, reason in run.stderr) == (2, "", True, True)
