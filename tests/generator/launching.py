"""Runs generated kernels on one platform, and prints a line of JSON for each.

usage: python3 -m generator.launching PLATFORM SEED[:BUG]...
"""

import hashlib
import json
import sys
import warnings
from pathlib import Path

import numpy as np
import pyopencl as cl

from generator.kernel import Kernel


def memory_for(context, argument):
    if argument.declaration.startswith("local"):
        return cl.LocalMemory(argument.contents.nbytes)
    flags = getattr(cl.mem_flags, argument.flags)
    if not argument.is_written:
        return cl.Buffer(context, flags, argument.contents.nbytes)
    return cl.Buffer(context, flags | cl.mem_flags.COPY_HOST_PTR, hostbuf=argument.contents)


def launch(queue, kernel):
    """Gives the contents of every buffer afterwards."""
    # Findings name the lines of the file that holds the source.
    Path(f"{kernel.title}.cl").write_text(kernel.source)
    function = cl.Kernel(cl.Program(queue.context, kernel.source).build(["-w"]), kernel.title)
    memory = {name: memory_for(queue.context, argument) for name, argument in kernel.arguments.items()}
    for number, m in enumerate(kernel.m_of_launches, 1):
        for name, argument in kernel.arguments.items():
            if argument.flawed is not None and number == len(kernel.m_of_launches):
                cl.enqueue_copy(queue, memory[name], argument.flawed)
                cl.enqueue_copy(queue, memory["totals"], kernel.arguments["totals"].contents)
        for position, value in enumerate([*memory.values(), np.uint32(kernel.n), np.uint32(m)]):
            function.set_arg(position, value)
        cl.enqueue_nd_range_kernel(queue, function, kernel.size, kernel.local, kernel.offset)

    results = {}
    for name, argument in kernel.arguments.items():
        if isinstance(memory[name], cl.Buffer) and argument.is_written:
            contents = np.empty_like(argument.contents)
            cl.enqueue_copy(queue, contents, memory[name])
            results[name] = (
                np.sort(contents.view(f"S{contents.shape[1]}"), axis=0) if argument.is_unordered else contents
            )
    return results


def main():
    warnings.simplefilter("ignore")
    platforms = [platform for platform in cl.get_platforms() if sys.argv[1].lower() in platform.name.lower()]
    if not platforms:
        sys.exit(f"no platform's name contains '{sys.argv[1]}'")
    # Intel's queue does not keep its context alive.
    context = cl.Context(platforms[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    for case in sys.argv[2:]:
        seed, _, bug = case.partition(":")
        kernel = Kernel(int(seed), bug)
        results = launch(queue, kernel)
        digests = {name: hashlib.sha256(contents.tobytes()).hexdigest()[:12] for name, contents in results.items()}
        outcome = {"digests": digests, "reached": bool(results["totals"][8]), "marked": kernel.marked_lines()}
        print(json.dumps(outcome), flush=True)


if __name__ == "__main__":
    main()
