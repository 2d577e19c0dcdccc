"""`clscope dap`, driven as an editor drives it."""

import os
import subprocess
import sys

import pytest

from support.dap_client import Client

KERNEL = """
    typedef struct { int count; float2 at; } Point;
    int twice(int value) {
        return 2 * value;
    }
    kernel void swap(global int* a) {
        local int tile[4];
        int l = get_local_id(0), g = get_global_id(0);
        Point point = {g, (float2)(0.5f, 1.5f)};

        tile[l] = twice(g);
        barrier(CLK_LOCAL_MEM_FENCE);
        a[g] = tile[3 - l];
        if (g == 7) printf("last %d\\n", a[g]);
    }
"""


@pytest.fixture
def dap(clscope):
    client = Client(clscope.environment)
    assert client("initialize", adapterID="clscope")["supportsStepBack"]
    yield client
    client.close()


@pytest.fixture
def start(clscope, dap, host):
    """Launches the C host on a kernel, with these breakpoints in its file."""

    def launch(*breakpoints, source=KERNEL, filters=("findings",), **arguments):
        path = clscope.write("k.cl", source)
        dap("launch", program=str(host), args=["k.cl"], cwd=str(clscope.folder), **arguments)
        dap.event("initialized")
        answers = dap("setBreakpoints", source={"path": str(path)}, breakpoints=breakpoints)["breakpoints"]
        dap("setExceptionBreakpoints", filters=filters)
        dap("configurationDone")
        return answers

    return launch


def values(variables):
    return {name: variable["value"] for name, variable in variables.items()}


def finish(dap):
    dap("continue", threadId=dap.thread)
    return dap.event("exited")["exitCode"]


def test_a_file_gets_other_breakpoints_while_stopped(clscope, dap, start):
    start({"line": 7})
    assert dap.stop() == ("breakpoint", 7)
    answers = dap("setBreakpoints", source={"path": str(clscope.folder / "k.cl")}, breakpoints=[{"line": 12}])
    assert [answer["verified"] for answer in answers["breakpoints"]] == [True]
    assert dap.move("continue") == ("breakpoint", 12)


def test_a_conditional_breakpoint_moves_to_code_and_steps_go_both_ways(dap, start):
    (answer,) = start({"line": 9, "condition": "g == 5"})
    assert dap.stop() == ("breakpoint", 10)
    assert dap.event("breakpoint")["breakpoint"] == {"id": answer["id"], "verified": True, "line": 10}
    assert dap.move("stepIn") == ("step", 3)
    frames = dap("stackTrace", threadId=dap.thread)["stackFrames"]
    assert [frame["name"] for frame in frames] == ["twice", "swap", "launch", "main"]
    assert dap("evaluate", expression="l", frameId=frames[1]["id"])["result"] == "1"
    assert dap("scopes", frameId=frames[2]["id"])["scopes"] == []

    assert [dap.move(move)[1] for move in ("stepOut", "next", "next", "stepBack")] == [10, 11, 12, 11]
    assert dap.evaluate("g") == "5"
    assert dap.move("reverseContinue") == ("breakpoint", 10)
    assert finish(dap) == 0
    assert "last 8\n" in dap.output


def test_threads_scopes_and_changes(dap, start):
    start({"line": 10, "condition": "item 6"})
    dap.stop()
    threads = dap("threads")["threads"]
    assert [thread["name"] for thread in threads] == [f"work-item ({index},0,0)" for index in range(4, 8)]
    other = dap("stackTrace", threadId=threads[0]["id"])["stackFrames"][0]
    assert dap("evaluate", expression="g", frameId=other["id"])["result"] == "4"

    scopes = dap.scopes()
    private = dap.children(scopes["Private"])
    assert (private.keys(), private["g"]["value"]) == ({"l", "g", "point"}, "6")
    assert values(dap.children(dap.children(private["point"])["at"])) == {"x": "0.5", "y": "1.5"}
    tile = dap.children(scopes["Local"])["tile"]
    assert ["unwritten" in value for value in values(dap.children(tile)).values()] == [False, False, True, True]
    buffer = dap.children(scopes["Arguments"])["a"]
    assert buffer["indexedVariables"] == 8
    assert values(dap.children(buffer, filter="indexed", start=2, count=2)) == {"[2]": "2", "[3]": "0"}

    assert (
        dap("setVariable", variablesReference=tile["variablesReference"], name="[0]", value="40 + 2")["value"] == "42"
    )
    assert dap("setExpression", expression="point.count", value="9", frameId=dap.frame["id"])["value"] == "9"
    assert "undeclared" in dap.ask("evaluate", expression="nothing", frameId=dap.frame["id"])["message"]
    assert finish(dap) == 0
    assert "last 42\n" in dap.output


def test_log_points_and_data_breakpoints(dap, start):
    start({"line": 12, "logMessage": "100% {g}: {point.at}", "condition": "l == 0"}, stopOnEntry=True)
    assert dap.stop()[0] == "entry"
    buffer = dap.children(dap.scopes()["Arguments"])["a"]
    info = dap("dataBreakpointInfo", variablesReference=buffer["variablesReference"], name="[5]")
    dap("setDataBreakpoints", breakpoints=[{"dataId": info["dataId"], "accessType": "write"}])
    assert dap.move("continue") == ("data breakpoint", 12)
    assert dap.evaluate("g") == "5"
    assert finish(dap) == 0
    assert [line[:7] for line in dap.output.splitlines() if "1.5" in line] == ["100% 0:", "100% 4:"]


def test_the_console_takes_expressions_and_the_prompts_commands(dap, start):
    start({"line": 10, "condition": "item 1"})
    dap.stop()
    assert dap.evaluate("l", "repl") == "1"
    assert dap.evaluate("print/x 255", "repl") == "$1 = 0xff\n"
    assert "work-item (6,0,0)" in dap.evaluate("item 6", "repl")
    dap.stop()
    assert dap.evaluate("g") == "6"
    dap.evaluate("detach", "repl")
    assert dap.event("exited")["exitCode"] == 0


@pytest.mark.parametrize("filters", [["findings"], []])
def test_findings_are_exceptions(dap, start, filters):
    start(source="kernel void k(global int* a) {\n  a[get_global_id(0) + 1] = 1;\n}", filters=filters)
    if filters:
        assert dap.stop() == ("exception", 2)
        assert dap("exceptionInfo", threadId=dap.thread)["exceptionId"] == "out-of-bounds"
        dap("continue", threadId=dap.thread)
    assert dap.event("exited")["exitCode"] == 86
    assert "k.cl:2:" in dap.output


def test_pause_stops_an_endless_kernel_and_disconnect_ends_the_program(dap, start):
    start(source="kernel void k(volatile global int* a) {\n  while (a[0] == 0) {}\n}", stopOnEntry=True)
    dap.stop()
    dap("continue", threadId=dap.thread)
    assert not dap.ask("evaluate", expression="1")["success"]
    assert dap.move("pause") == ("pause", 2)
    dap("disconnect")
    dap.close()
    with pytest.raises(ProcessLookupError):
        os.kill(dap.event("process")["systemProcessId"], 0)


def test_a_python_script_with_generated_source(clscope, dap):
    script = """
        import os
        from prelude import *
        print(os.environ["GREETING"])
        program = cl.Program(ctx, bytes.fromhex(os.environ["SOURCE"]).decode()).build()
        program.swap(queue, (8,), (4,), buffer(np.zeros(8, np.int32)))
    """
    source = clscope.write("generated.txt", KERNEL).read_bytes()
    variables = {"GREETING": "héllo", "SOURCE": source.hex()}
    dap("launch", program=str(clscope.write("script.py", script)), python=sys.executable, env=variables)
    dap("setFunctionBreakpoints", breakpoints=[{"name": "twice"}])
    dap("configurationDone")
    assert dap.stop() == ("function breakpoint", 3)
    assert "héllo\n" in dap.output
    assert dap("source", sourceReference=dap.frame["source"]["sourceReference"])["content"].startswith(source.decode())

    dap("setFunctionBreakpoints", breakpoints=[])
    wanted = [{"line": 12}, {"line": 13, "condition": "nothing"}]
    answers = dap("setBreakpoints", source=dap.frame["source"], breakpoints=wanted)["breakpoints"]
    assert [answer["verified"] for answer in answers] == [True, False]
    assert dap.move("continue") == ("breakpoint", 12)


def test_attach_lets_another_debugger_start_the_program(clscope, dap, correct):
    dap("attach", stopOnEntry=True)
    dap("configurationDone")
    environment = clscope.environment | dap.event("clscopeEnvironment")["env"]
    with subprocess.Popen(correct, cwd=clscope.folder, env=environment) as program:
        assert dap.stop() == ("entry", 1)
        dap("disconnect")
    assert program.returncode == 0


def test_bad_requests_are_refused_with_a_reason(dap):
    assert "needs a 'program'" in dap.ask("launch")["message"]
    assert "there is no program" in dap.ask("launch", program="/missing.py")["message"]
    assert not dap.ask("launch", program="true", args=5)["success"]
    assert not dap.ask("setBreakpoints", source=3, breakpoints=[4])["success"]
    assert "must come first" in dap.ask("configurationDone")["message"]


@pytest.mark.parametrize("text", ["Content-Length: -1\r\n\r\n", "Content-Length: 2\r\n\r\n[]", "x" * 2000])
def test_a_stream_that_is_not_the_protocol_ends_the_adapter(clscope, text):
    run = clscope("dap", stdin=text)
    assert (run.status, run.stderr[:15]) == (2, "clscope: error:")
