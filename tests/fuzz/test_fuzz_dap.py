"""Whatever an editor sends, each request gets a response, and a stream that is not the protocol gets an error."""

import json
import subprocess
import sys

from debugged import EXPRESSIONS, RESULT, write_program
from mutations import Mutator, each_round

from support import LAUNCHER
from support.dap_client import Client
from support.launcher import TIME_LIMIT

REQUESTS = 400
STREAMS = 60
MOVES = ["next", "stepIn", "stepOut", "stepBack", "reverseContinue", "continue"]


def framed(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def any_request(mutator, dap, source):
    expression, frame, reference = mutator.choice(EXPRESSIONS), dap.frame["id"], mutator.randint(1, 6)
    breakpoint = {
        "line": mutator.randint(1, 20),
        "condition": expression,
        "logMessage": mutator.choice(["", "l is {l}"]),
    }
    requests = {
        mutator.choice(MOVES): {"threadId": mutator.choice([dap.thread, 3])},
        "threads": {},
        "exceptionInfo": {"threadId": dap.thread},
        "stackTrace": {"threadId": mutator.randint(1, 24), "startFrame": 0, "levels": 20},
        "source": {"sourceReference": 1, "source": {"sourceReference": 1}},
        "scopes": {"frameId": frame},
        "variables": {"variablesReference": reference, "start": 1, "count": 4, "filter": "indexed"},
        "evaluate": {"expression": expression, "frameId": frame, "context": mutator.choice(["watch", "hover"])},
        "dataBreakpointInfo": {"name": expression, "frameId": frame},
        "setDataBreakpoints": {"breakpoints": [{"dataId": dap.data_id, "accessType": "write", "condition": "l > 1"}]},
        "setBreakpoints": {"source": {"path": source}, "breakpoints": [breakpoint]},
        "setFunctionBreakpoints": {"breakpoints": [{"name": "square", "condition": expression}]},
        "setExceptionBreakpoints": {"filters": ["findings"]},
        "setVariable": {"variablesReference": reference, "name": "missing", "value": expression},
        "unknown": {},
    }
    return mutator.choice(list(requests.items()))


@each_round
def test_requests(clscope, seed):
    mutator, dap = Mutator(seed, EXPRESSIONS), Client(clscope.environment)
    dap("launch", program=str(write_program(clscope)), python=sys.executable, cwd=str(clscope.folder), stopOnEntry=True)
    dap("configurationDone")
    dap.stop()
    dap.data_id = dap("dataBreakpointInfo", name="sums[1]", frameId=dap.frame["id"])["dataId"]
    successes = set()
    for _ in range(REQUESTS):
        command, arguments = any_request(mutator, dap, str(clscope.folder / "sum.cl"))
        if command in MOVES:
            dap("evaluate", expression="catch launch", context="repl")
        arguments = mutator.mutated_json(arguments) if mutator.random() < 0.7 else arguments
        response = dap.exchange({"command": command, "arguments": arguments})
        assert response["success"] or response["message"]
        successes.add(response["success"])
        if command in MOVES and response["success"]:
            dap.stop()
    assert successes == {True, False}
    dap("evaluate", expression="detach", context="repl")
    assert dap.event("exited")["exitCode"] == 0
    assert RESULT in dap.output
    dap.close()
    assert dap.adapter.returncode == 0


@each_round
def test_streams(clscope, seed):
    # None of them starts a program.
    requests = [
        {"seq": 1, "command": "initialize", "arguments": {"adapterID": "clscope"}},
        {"seq": 2, "command": "launch", "arguments": {"program": "true", "args": ["a"], "env": {"A": "1"}}},
        {
            "seq": 3,
            "command": "setBreakpoints",
            "arguments": {"source": {"path": "k.cl"}, "breakpoints": [{"line": 3}]},
        },
        {"seq": 4, "command": "pause"},
    ]
    mutator, statuses = Mutator(seed, map(json.dumps, requests)), set()
    nested = b'{"command": "setBreakpoints", "arguments": {"source": %s}}' % (b"[" * 10**6 + b"]" * 10**6)
    for number in range(STREAMS):
        makers = [
            lambda: framed(json.dumps(mutator.mutated_json(mutator.choice(requests))).encode()),
            lambda: framed(mutator.mutated()),
            lambda: mutator.mutated(framed(mutator.choice(mutator.samples))),
        ]
        stream = b"".join(mutator.choice(makers)() for _ in range(3)) if number else framed(nested)
        options = {"env": clscope.environment, "capture_output": True, "timeout": TIME_LIMIT}
        done = subprocess.run([LAUNCHER, "dap"], input=stream, check=False, **options)
        assert (done.returncode, bool(done.stderr)) in [(0, False), (2, True)], stream[:1000]
        statuses.add(done.returncode)
    assert statuses == {0, 2}
