"""Runs every kernel in kernels/*.cl, and compares the findings with the comments beside it.

A kernel follows a line `// run: GLOBAL, LOCAL, ARGUMENTS...`. A line that must be reported ends in `// KIND: TEXT`,
where TEXT is part of the finding's detail or message. No other line may be reported.
"""

import functools
import re
from pathlib import Path

import numpy as np
import pyopencl as cl
import pytest
from checked_launches import HIDDEN_IDS, only_when_checked

pytestmark = [pytest.mark.kernel, only_when_checked]

KERNEL = re.compile(r"^// run: (.*)\nkernel void (\w+)(?s:.*?)^}", re.MULTILINE)
EXPECTATION = re.compile(r"// ([a-z]+(?:-[a-z]+)+): (.*)")
FLAGS = cl.mem_flags


def cases():
    for path in sorted(Path(__file__).with_name("kernels").glob("*.cl")):
        for match in KERNEL.finditer(path.read_text()):
            yield pytest.param(path, match, False, id=f"{path.stem}-{match[2]}")
            if path.stem == "races":
                yield pytest.param(path, match, True, id=f"{path.stem}-{match[2]}-unproved")


@functools.cache
def build(context, path, hide_ids):
    return cl.Program(context, (HIDDEN_IDS if hide_ids else "") + path.read_text()).build(["-cl-std=CL3.0", "-w"])


def argument_makers(context):
    def data(values, dtype=np.int32, flags=FLAGS.READ_WRITE):
        return cl.Buffer(context, flags | FLAGS.COPY_HOST_PTR, hostbuf=np.array(values, dtype))

    def image(shape, written=True):
        pixels = np.ones(shape[::-1], np.float32) if written else None
        flags = FLAGS.READ_WRITE | (FLAGS.COPY_HOST_PTR if written else 0)
        pixel = cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT)
        return getattr(cl, "create_image", cl.Image)(context, flags, pixel, shape=shape, hostbuf=pixels)

    return {
        "data": data,
        "ints": lambda count: data(range(count)),
        "zeros": lambda count: data([0] * count),
        "unwritten": lambda count: cl.Buffer(context, FLAGS.READ_WRITE, 4 * count),
        "write_only": lambda count: data(range(count), flags=FLAGS.WRITE_ONLY),
        "read_only": lambda count: data(range(count), flags=FLAGS.READ_ONLY),
        "local": lambda count: cl.LocalMemory(4 * count),
        "image": image,
    }


@pytest.mark.parametrize(("path", "match", "hide_ids"), list(cases()))
def test_findings_are_those_expected(context, queue, findings, path, match, hide_ids):
    sizes_and_arguments = eval(f"[{match[1]}]", argument_makers(context))
    sizes = [(size,) if isinstance(size, int) else size for size in sizes_and_arguments[:2]]
    arguments = [np.int32(value) if isinstance(value, int) else value for value in sizes_and_arguments[2:]]
    cl.Kernel(build(context, path, hide_ids), match[2])(queue, *sizes, *arguments).wait()

    start = path.read_text().rfind("\n\n", 0, match.start()) + 1
    lines = path.read_text()[start : match.end()].splitlines()
    expected = {found.groups() for line in lines if (found := EXPECTATION.search(line))}
    met = set()
    for finding in findings():
        said = f"{finding['detail']}: {finding['message']}"
        comment = EXPECTATION.search(finding["location"]["text"])
        assert comment, f"{finding['location']['text']}: {said}"
        assert finding["kind"] == comment[1], said
        assert comment[2] in said
        met.add(comment.groups())
    assert met == expected
