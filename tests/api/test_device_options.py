"""The options that make clscope act as the user's device."""

LIMITS = """
    from prelude import buffer, cl, ctx, np, queue

    device = ctx.devices[0]
    print(device.type == cl.device_type.GPU, device.max_work_group_size, device.local_mem_size)
    source = "kernel void k(global int* p, local char* s) { p[get_global_id(0)] = get_sub_group_id(); }"
    kernel = cl.Program(ctx, source).build("-cl-std=CL3.0").k
    ids = np.zeros(128, np.int32)
    out = buffer(ids)
    kernel(queue, (128,), (64,), out, cl.LocalMemory(4096))
    cl.enqueue_copy(queue, ids, out)
    print(ids.max() + 1, kernel.get_sub_group_info(device, cl.kernel_sub_group_info.SUB_GROUP_COUNT_FOR_NDRANGE, (64,)))
    try:
        kernel(queue, (128,), (128,), out, cl.LocalMemory(4096))
    except cl.Error as error:
        print(cl.status_code.to_string(error.code))
    try:
        kernel(queue, (128,), (64,), out, cl.LocalMemory(4097))
    except cl.Error as error:
        print(cl.status_code.to_string(error.code))
"""

VERSION_1_2 = """
    import pyopencl.array
    from prelude import cl, ctx, np, queue

    print(ctx.devices[0].version[:11], ctx.devices[0].platform.version[:11], "subgroups" in ctx.devices[0].extensions)
    print((cl.array.arange(queue, 4, dtype=np.int32) * 2).get())
    for newer in (
        lambda: cl.SVMAllocation(ctx, 16, 0, 0),
        lambda: ctx.devices[0].svm_capabilities,
        lambda: cl.Program(ctx, "kernel void k() {}").build("-cl-std=CL3.0"),
    ):
        try:
            newer()
        except cl.Error:
            print("refused")
"""


def test_limits_are_reported_and_enforced(clscope):
    flags = ["--device-type", "gpu", "--max-work-group-size", "64", "--local-mem-size", "4096", "--sub-group-size", "8"]
    run = clscope.run(LIMITS, *flags)
    assert run.stdout.splitlines() == ["True 64 4096", "8 8", "INVALID_WORK_GROUP_SIZE", "OUT_OF_RESOURCES"]
    too_many, too_much = (finding["message"] for finding in run.findings)
    assert "at most 64 work-items" in too_many
    assert "needs 4097 bytes of local memory, but the device has 4096" in too_much


def test_version_1_2_refuses_newer_calls_by_name(clscope):
    run = clscope.run(VERSION_1_2, "--cl-version", "1.2")
    assert run.stdout.splitlines() == ["OpenCL 1.2  OpenCL 1.2  False", "[0 2 4 6]", *["refused"] * 3]
    (finding,) = run.findings
    assert finding["message"].startswith("clSVMAlloc: this call needs OpenCL 2.0")
