"""Sessions of debugger commands, right and wrong, in random order."""

import re

import pytest
from debugged import EXPRESSIONS, RESULT, write_program
from mutations import Mutator, assert_is_orderly, each_round

from support import FINDINGS_STATUS

COMMANDS = 200
ON_EXPRESSIONS = ["print", "p/x", "p/c", "p/s", "p/f", "p/t", "display/u", "ptype", "across", "across/x", "who",
                  "history", "watch", "rwatch", "x", "x/4xw", "x/3db", "x/2s", "condition 2", "break 15 if",
                  "tbreak 4 if"]  # fmt: skip
OTHERS = ["break 15 item 5", "b sum.cl:18 group 1,0,0", 'break "sum.cl":4', "tbreak square", "break +2", "until 18",
          'dprintf 15 item (1,0) if s == 2, "%d %v3hlf %5.2f\\n", l, body.v, 1.5f', "watch part[1]@2 item 1", "until",
          "delete 2", "disable 3 4", "enable", "undisplay 1", "info breakpoints", "info locals", "info args",
          "info items", "step", "step 3", "next", "next 2", "finish", "continue", "c 2", "reverse-step 2", "rn",
          "reverse-continue", "item 13", "thread 2,0", "other", "local", "local/a part", "bt", "up 1", "down",
          "frame 1", "list", "list 3,9", "list square", "list -", "help print", "echo text",
          "catch launch s*"]  # fmt: skip
CHANGES = ["set var l = 2", "set var part[l] = own[1]", "set var body.v = (float3)(0)", "set var sums[1] = 7",
           "set var values = 0", "set var own[0] = 1"]  # fmt: skip
LEAVES = re.compile(rb"\s*(q|det)")


def session(mutator):
    for number in range(COMMANDS):
        if not LEAVES.match(line := mutator.mutated()):
            yield line
        yield f"echo done {number}".encode()
        # Breakpoints pile up, and a delete may have taken the one that keeps the session alive.
        if number % 25 == 0 or line.lstrip().startswith(b"d"):
            yield from [b"delete", b"catch launch"][number % 25 != 0 :]
        if number % 25 == 0:
            yield b"undisplay"


@each_round
@pytest.mark.parametrize("changes", [[], CHANGES * 2], ids=["looking", "changing"])
def test_commands(clscope, seed, changes):
    looks = [f"{command} {expression}" for command in ON_EXPRESSIONS for expression in EXPRESSIONS]
    mutator = Mutator(seed, looks + (OTHERS + changes) * 10)
    commands = clscope.write("commands.gdb", b"\n".join(session(mutator)).replace(b"\0", b""))
    run = clscope.run(write_program(clscope), "--batch", "-x", commands, command="debug")
    assert_is_orderly(run, 0, *([FINDINGS_STATUS] if changes else []))
    assert f"done {COMMANDS - 1}\n" in run.stdout
    assert ("sums " if changes else RESULT) in run.stdout
