"""Measures how long the debugger takes to answer, on a reduction of 4 million work-items with every check on.

Each command is typed on a pseudo-terminal, and timed until the next prompt. Each run starts with empty caches.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import pexpect

LAUNCHER = Path(os.environ.get("BUILD_DIR", Path(__file__).resolve().parents[1] / "build")) / "bin" / "clscope"
ITEMS = 1 << 22
GROUPS = ITEMS // 256

SCRIPT = f'''\
import numpy as np, pyopencl as cl
SOURCE = """kernel void k(global const float *x, global float *sums, local float *part) {{
  int l = get_local_id(0);
  part[l] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = get_local_size(0) / 2; s > 0; s >>= 1) {{
    if (l < s) part[l] += part[l + s];
    barrier(CLK_LOCAL_MEM_FENCE);
  }}
  if (l == 0) sums[get_group_id(0)] = part[0];
}}"""
context = cl.create_some_context(interactive=False)
arrays = np.random.default_rng(1).random({ITEMS}, np.float32), np.zeros({GROUPS}, np.float32)
buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array) for array in arrays]
cl.Program(context, SOURCE).build().k(cl.CommandQueue(context), ({ITEMS},), (256,), *buffers, cl.LocalMemory(1024))
'''

# Each session is a list of (label, command, what the answer must hold). Commands without a label only prepare.
SESSIONS = [
    [
        ("", f"break 7 if get_global_id(0) == {ITEMS - 253} && s == 4", "Breakpoint 1"),
        ("continue to a condition near the end", "continue", f"({ITEMS - 253},0,0)"),
        ("step", "step", "script.py:8"),
        ("step over a barrier", "step", "script.py:6"),
        ("reverse-step", "reverse-step", "script.py:8"),
        ("print a variable", "print s", "= 4"),
        ("print an expression", "print part[l + s] * 2", "$2 = "),
        ("across", "across part[l]", "[0]"),
        ("who, in an earlier group", "who sums[100]", "(25600,0,0)"),
        ("item, back to the start", "item 5", "(5,0,0)"),
        ("item, on to the end", f"item {ITEMS - 1}", f"({ITEMS - 1},0,0)"),
    ],
    [
        ("", f"watch sums[{GROUPS - 2}]", "Watchpoint 1"),
        ("continue to a watchpoint near the end", "continue", f"({ITEMS - 512},0,0)"),
    ],
    [("item, from the entry to the end", f"item {ITEMS - 1}", f"({ITEMS - 1},0,0)")],
]


def time_session(commands: list[tuple[str, str, str]]) -> dict[str, float]:
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "script.py").write_text(SCRIPT)
        environment = os.environ | {"XDG_CACHE_HOME": folder, "NO_COLOR": "1"}
        arguments = ["debug", "--", sys.executable, "script.py"]
        with pexpect.spawn(
            str(LAUNCHER), arguments, cwd=folder, env=environment, encoding="utf-8", timeout=120
        ) as child:
            child.delaybeforesend = None
            child.expect_exact("(clscope) ")
            for label, command, expected in commands:
                start = time.perf_counter()
                child.sendline(command)
                child.expect_exact("(clscope) ")
                seconds[label] = time.perf_counter() - start
                if expected not in child.before:
                    sys.exit(f"wrong answer to '{command}':\n{child.before}")
            child.sendline("quit")
            child.expect(pexpect.EOF)
    seconds.pop("", None)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    print(f"{'command':40}{'median':>10}{'worst':>10}")
    for commands in SESSIONS:
        samples = [time_session(commands) for _ in range(runs)]
        for label in samples[0]:
            times = [1000 * sample[label] for sample in samples]
            print(f"{label:40}{statistics.median(times):7.0f} ms{max(times):7.0f} ms")


if __name__ == "__main__":
    main()
