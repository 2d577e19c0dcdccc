"""With the checks on, no kernel can crash the host. Each of programs/wrong_kernels.txt gives a finding, a build error
or nothing, and the process goes on."""

from pathlib import Path

import pytest

from support import FINDINGS_STATUS

CASES = Path(__file__).with_name("programs") / "wrong_kernels.txt"
SCRIPT = """
    import json, sys
    import clscope
    from prelude import *

    pixel = cl.ImageFormat(cl.channel_order.R, cl.channel_type.UNORM_INT8)
    def image():
        make = getattr(cl, "create_image", cl.Image)
        return make(ctx, cl.mem_flags.COPY_HOST_PTR, pixel, shape=(4, 4), hostbuf=np.zeros((4, 4), np.uint8))

    def outcome(before, body):
        source = f'''{before}
            kernel void k(global int* a, global long* w, local int* l, read_only image2d_t in, write_only image2d_t out,
                          sampler_t sampler, long big) {{
            int i = get_global_id(0);
            {body}
            }}'''
        try:
            kernel = cl.Program(ctx, source).build("-cl-std=CL3.0 -w", cache_dir=False).k
        except cl.Error as error:
            return str(error)
        earlier = len(clscope.findings())
        wild = np.int64([0x4141414140, -8, 16, 1 << 62] * 2)
        sampler = cl.Sampler(ctx, True, cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR)
        memory = [buffer(np.arange(8, dtype=np.int32)), buffer(wild), cl.LocalMemory(32), image(), image()]
        try:
            kernel(queue, (8,), (4,), *memory, sampler, np.int64(1 << 40)).wait()
        except cl.Error:
            return clscope.findings()[-1].kind
        return " ".join(finding.kind for finding in clscope.findings()[earlier:]) or "runs"

    with open("outcomes", "w", buffering=1) as outcomes:
        for text in sys.stdin.read().splitlines():
            before, _, body = text.rpartition("@")
            print(json.dumps(outcome(before, body)), file=outcomes)
"""


@pytest.mark.parametrize("engine", ["interpreter", "jit"])
def test_the_host_survives(clscope, engine):
    cases = [line.split(" | ", 1) for line in CASES.read_text().splitlines() if line and not line.startswith("#")]
    run = clscope.run(SCRIPT, "--engine", engine, stdin="\n".join(text for _, text in cases))
    outcomes = (clscope.folder / "outcomes").read_text().splitlines()
    assert len(outcomes) == len(cases), (
        f"{cases[len(outcomes)]} ended the process with {run.status}: {run.stderr[-500:]}"
    )
    assert [(case, outcome) for case, outcome in zip(cases, outcomes, strict=True) if case[0] not in outcome] == []


TRAPS = """
    void require(bool holds) { if (!holds) __builtin_trap(); }
    kernel void never(global int* a) { require(a[get_global_id(0)] == 0); barrier(1); a[get_global_id(0)] = 1; }
    kernel void traps(global int* a) { require(get_global_id(0) < 6); barrier(1); a[get_global_id(0)] = 1; }
    kernel void surprised(global int* a) {
        switch (a[0] + get_global_id(0) / 5) { case 0: return; default: __builtin_unreachable(); }
    }
"""


@pytest.mark.parametrize("mode", [(), ("--fast",)])
@pytest.mark.parametrize("engine", ["interpreter", "jit"])
def test_a_trap_is_reported_and_nothing_that_follows_from_it(clscope, host, engine, mode):
    clscope.write("k.cl", TRAPS)
    run = clscope.run([host, "k.cl"], "--engine", engine, *mode)
    assert run.status == FINDINGS_STATUS
    assert [(f["kernel"], f["detail"], f["location"]["line"], f["work_item"]["global"][0]) for f in run.findings] == [
        ("traps", "trap", 1, 6),
        ("surprised", "trap", 5, 5),
    ]
    assert run.stderr.count("error: trap: ") == 2
    assert "hang" not in run.stderr
