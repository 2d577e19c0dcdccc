"""Tries whether clscope grows: with time, or faster than its input. Runs on the default OpenCL device.

usage: growth.py TRIAL [SCALE]

Prints one JSON object. A trial of ENDURANCE gives what the process gained in memory, threads and files after a warm-up.
One of SCALING gives the processor time and the memory that it took at that scale.
"""

import json
import os
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyopencl as cl

HEAD = "kernel void k(global int* a) {\n  int i = get_global_id(0), x = a[i];\n  float f = x;\n"
TAIL = "  a[i] = x + (f > 0);\n}\n"


class Device:
    def __init__(self) -> None:
        self.context = cl.create_some_context(interactive=False)
        self.queue = cl.CommandQueue(self.context)

    def buffer(self, count: int) -> cl.Buffer:
        memory = cl.Buffer(self.context, cl.mem_flags.READ_WRITE, 4 * count)
        cl.enqueue_fill_buffer(self.queue, memory, np.int32(1), 0, 4 * count)
        return memory

    def kernel(self, body: str, before: str = "") -> cl.Kernel:
        return cl.Program(self.context, before + HEAD + body + TAIL).build().k

    def launch(self, kernel: cl.Kernel, items: int, buffer_items: int = 0) -> None:
        kernel(self.queue, (items,), (64,), self.buffer(buffer_items or items)).wait()


def launches(device: Device) -> Callable[[int], None]:
    kernel = device.kernel("x += i;\n")
    return lambda step: device.launch(kernel, 64 * (1 + step % 2000))


def builds(device: Device) -> Callable[[int], None]:
    return lambda step: device.launch(device.kernel(f"f = sin(f + {step});\n"), 64)


# The warm-up fills what is bounded but kept, such as the released handles.
ENDURANCE = {"100,000 launches": (launches, 20_000, 100_000), "1,000 builds": (builds, 300, 1_000)}


def holdings() -> dict[str, float]:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    counts = {name: len(os.listdir(f"/proc/self/{folder}")) for name, folder in (("threads", "task"), ("files", "fd"))}
    return {"memory": pages * resource.getpagesize(), **counts}


def endure(name: str) -> dict[str, float]:
    make_step, warm_up, count = ENDURANCE[name]
    step = make_step(Device())
    for number in range(warm_up):
        step(number)
    before = holdings()
    for number in range(warm_up, warm_up + count):
        step(number)
    return {key: value - before[key] for key, value in holdings().items()}


def lines(template: str, count: int) -> str:
    # pyopencl's search for includes takes time with the square of a run of empty lines.
    return "".join(template.replace("#", str(number)) + "\n" for number in range(count if template else 0))


def source(template: str, count: int, before: str = "") -> Callable[[Device, int], None]:
    """A kernel of `count` numbered lines, built and run once."""
    return lambda device, scale: device.launch(
        device.kernel(lines(template, count * scale), lines(before, count * scale)), 64
    )


def launch(body: str, items: int) -> Callable[[Device, int], None]:
    return lambda device, scale: device.launch(device.kernel(body), items * scale)


def table(device: Device, scale: int) -> None:
    device.launch(device.kernel("x = t[x];\n", "constant int t[] = {" + lines("#,", 100_000 * scale) + "};"), 64)


def switch(device: Device, scale: int) -> None:
    device.launch(device.kernel("switch (x) {" + lines("case #: x = x * # + 7; break;", 1_000 * scale) + "}"), 64)


def buffer(device: Device, scale: int) -> None:
    device.launch(device.kernel("x += i;\n"), 1 << 16, scale << 25)


SCALING = {
    "launch: 2^23 work-items": launch("x += i;\n", 1 << 23),
    "launch: 2^20 work-items, indices from memory": launch("i ^= x - 1;\n", 1 << 20),
    "buffer: 128 MiB": buffer,
    "source: table of 100,000": table,
    "source: 5,000 statements": source("x = x * 3 + (x >> 3) + #;", 5_000),
    "source: 3,000 variables": source("float t# = f * #; f -= t#;", 3_000),
    "source: 1,000 accesses": source("a[i] += a[i] >> (# & 7);", 1_000),
    "source: 500 branches": source("if (x & #) x = x * 3 + 1;", 500),
    "source: 500 nested branches": source("if (x == #) x = x * x + #; else", 500),
    "source: 1,000 cases": switch,
    "source: 1,000 functions": source("x = g#(x);", 1_000, "int g#(int v) { return v * 3 + #; }"),
    "source: 100 calls of sin": source("f = sin(f + #);", 100),
}


def scale_up(name: str, scale: int) -> dict[str, float]:
    device = Device()
    device.launch(device.kernel(""), 64)
    memory, start = holdings()["memory"], time.process_time()
    SCALING[name](device, scale)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return {"seconds": time.process_time() - start, "memory": peak - memory}


if __name__ == "__main__":
    trial, *scale = sys.argv[1:]
    print(json.dumps(scale_up(trial, int(scale[0])) if scale else endure(trial)))
