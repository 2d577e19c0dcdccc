"""Calls that fail validation are findings that say why, and ordinary probing is none."""

import numpy as np
import pyopencl as cl
import pytest

FLAGS = cl.mem_flags


@pytest.fixture(scope="module")
def program(context):
    return cl.Program(context, "kernel void scale(global float* data, float factor) { *data *= factor; }").build()


def refusal(findings, call):
    with pytest.raises(cl.Error):
        call()
    (finding,) = findings()
    assert finding["kind"] == "api-misuse"
    assert finding["location"]["file"].endswith("test_api_misuse.py")
    return finding["message"]


def test_a_wrong_argument_is_named(program, findings):
    assert refusal(findings, lambda: program.scale.set_arg(1, np.float64(2))) == (
        "clSetKernelArg: argument 1 (float factor) of kernel 'scale': "
        "the value has 8 bytes, but the type has 4 (CL_INVALID_ARG_SIZE)"
    )


def test_a_number_for_a_buffer_is_not_read_through(program, findings):
    assert "is not a cl_mem of this platform" in refusal(findings, lambda: program.scale.set_arg(0, np.int64(4096)))


def test_an_unset_argument_is_named(program, queue, findings):
    kernel = cl.Kernel(program, "scale")
    message = refusal(findings, lambda: cl.enqueue_nd_range_kernel(queue, kernel, (1,), None))
    assert "argument 0 (float* data) of kernel 'scale' has not been set" in message


def test_a_read_past_the_end_gives_both_sizes(context, queue, findings):
    small = cl.Buffer(context, FLAGS.READ_WRITE, 40)
    message = refusal(findings, lambda: cl.enqueue_copy(queue, np.empty(10, np.float64), small))
    assert "80 bytes at offset 0 do not fit in buffer, which has 40 bytes" in message


def test_probing_is_no_finding(context, queue, program, findings):
    for probe in (
        lambda: cl.Kernel(program, "absent"),
        lambda: context.devices[0].get_info(cl.device_info.WARP_SIZE_NV),
        lambda: context.devices[0].printf_buffer_size,
        lambda: cl.enqueue_marker(queue).profile.start,
        lambda: cl.Program(context, "not a kernel").build(),
        lambda: cl.Program(context, context.devices, [b"not a binary"]),
        lambda: cl.Context(dev_type=cl.device_type.ACCELERATOR),
    ):
        with pytest.raises(cl.Error):
            probe()
    assert findings() == []


def test_a_copy_into_mapped_memory_is_a_violation(context, queue, findings):
    data = cl.Buffer(context, FLAGS.READ_WRITE, 16)
    view, _ = cl.enqueue_map_buffer(queue, data, cl.map_flags.READ, 0, (2,), np.int32)
    cl.enqueue_fill_buffer(queue, data, np.int32(0), 8, 8)
    cl.enqueue_copy(queue, np.empty(4, np.int32), data)
    assert findings() == []
    cl.enqueue_fill_buffer(queue, data, np.int32(0), 4, 8)
    (finding,) = findings()
    assert finding["kind"] == "access-violation"
    assert "writes bytes 4 to 7" in finding["message"]
    view.base.release(queue)


def test_a_waiting_fill_of_freed_svm_is_a_violation(context, findings):
    block = cl.SVMAllocation(context, 16, 0, 0)
    gate = cl.UserEvent(context)
    cl.enqueue_svm_memfill(cl.CommandQueue(context), block, np.int32(0), wait_for=[gate])
    block.release()
    gate.set_status(cl.command_execution_status.COMPLETE)
    (finding,) = findings()
    assert (finding["kind"], finding["detail"]) == ("access-violation", "freed")
    assert "block.release()" in finding["related"][0]["location"]["text"]


def test_fast_mode_refuses_without_a_finding(clscope):
    run = clscope.run("from prelude import cl, ctx\ncl.Buffer(ctx, 0, 0)", "--fast")
    assert "INVALID_BUFFER_SIZE" in run.stderr
    assert run.findings == []
