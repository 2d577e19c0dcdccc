"""Breaks each benchmark kernel in every small way, and expects a report."""

import importlib
import re
import sys

import numpy as np
import pyopencl as cl
import pytest
from checked_launches import only_when_checked

from support import ROOT

pytestmark = [pytest.mark.kernel, only_when_checked]

sys.path.append(str(ROOT / "bench"))
harness = importlib.import_module("harness")
LAUNCHES = {
    workload.__name__: workload(np.random.default_rng(1), False)
    for workload in importlib.import_module("workloads").WORKLOADS
}
BARRIER = re.compile(r"barrier\(\w+\);")


def run(queue, launch, source, arguments):
    kernel = cl.Program(queue.context, source).build().k
    kernel(queue, launch.global_size, launch.local_size, *(harness.to_device(queue.context, a) for a in arguments))
    queue.finish()


@pytest.mark.parametrize(
    ("name", "barrier"),
    [(name, match.span()) for name, launch in LAUNCHES.items() for match in BARRIER.finditer(launch.source)],
)
def test_a_missing_barrier_is_a_race(queue, findings, name, barrier):
    launch = LAUNCHES[name]
    run(queue, launch, launch.source[: barrier[0]] + launch.source[barrier[1] :], launch.args)
    assert {finding["kind"] for finding in findings()} == {"data-race"}


@pytest.mark.parametrize(
    ("name", "position"),
    [
        (name, position)
        for name, launch in LAUNCHES.items()
        for position, argument in enumerate(launch.args)
        if isinstance(argument, np.ndarray | cl.LocalMemory)
    ],
)
def test_a_short_buffer_is_out_of_bounds(queue, findings, name, position):
    launch = LAUNCHES[name]
    arguments = list(launch.args)
    whole = arguments[position]
    arguments[position] = whole.ravel()[:-1] if isinstance(whole, np.ndarray) else cl.LocalMemory(whole.size - 4)
    run(queue, launch, launch.source, arguments)
    assert {finding["kind"] for finding in findings()} == {"out-of-bounds"}
