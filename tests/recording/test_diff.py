import os
import sys

import pytest
from recordings import POCL, entries, record

from support import LAUNCHER


@pytest.fixture(scope="module")
def planted(module_clscope, steps):
    record(module_clscope, "good", [steps, 1000], *POCL)
    record(module_clscope, "bad", [steps, 1000, 700], *POCL)
    return module_clscope


def test_diff_names_the_launch_and_the_element(planted):
    run = planted("diff", "good", "bad")
    lead, error, options, place, inputs, *_ = run.stdout.splitlines()
    assert run.status == 1
    assert (
        lead
        == "launch 700, kernel 'advance', after the launch: values[77] is 700 in A and 700.5 in B (1 of 256 differ)"
    )
    assert error == "  largest error: 0.5, at values[77]; up to 8192 ULP"
    assert "-DWRONG_STEP=0" in options and "-DWRONG_STEP=700" in options
    assert place.endswith("steps.c:38") and inputs == "  its inputs agree"
    assert [planted("diff", "good", "bad", "--ulp", ulps).status for ulps in (8191, 8192)] == [1, 0]
    assert planted("diff", "good", "bad", "--launch", "1-699").stdout == "the recordings agree in 699 launches\n"
    assert planted("diff", "good", "good").stdout == "the recordings agree in 1000 launches\n"


def test_contents_are_stored_once(planted):
    assert 1000 < len(list(planted.folder.glob("good/contents/*"))) < 1010


def test_injecting_the_good_outputs_cures_the_program(planted, steps):
    def final_value(folder, launch):
        return record(planted, folder, [steps, 1000, 700], *POCL, "--inject", "good", "--launch", launch).stdout

    assert (final_value("cured", "700"), final_value("too early", "690-699")) == ("1000\n", "1000.5\n")
    assert [result["injected"] for result in entries(planted.folder / "cured", "result")] == [True]
    assert planted("diff", "good", "cured").stdout == "the recordings agree in 1 launch\n"
    refused = record(planted, "none", [steps, 1], "--inject", "cured", "--launch", "1", status=2)
    assert "no such launch" in refused.stderr


def test_hashes_lead_to_commands_that_show_the_element(clscope, steps):
    record(clscope, "a", [steps, 20], "--hashes", "--fast")
    record(clscope, "b b", [steps, 20, 7], "--hashes", *POCL)
    assert len(list(clscope.folder.glob("a/contents/*"))) == 1
    run = clscope("diff", "a", "b b")
    assert run.status == 1 and run.stdout.startswith("launch 7, kernel 'advance', after the launch: values differs")

    commands = run.stdout.split("in full:\n")[1]
    shown = clscope.execute("sh", "-c", commands, env={"PATH": f"{LAUNCHER.parent}:{os.environ['PATH']}"})
    assert "values[77] is 7 in A and 7.5 in B" in shown.stdout
    assert [launch["launch"] for launch in entries(clscope.folder / "b b-7", "launch")] == [7]
    refused = clscope("replay", "a")
    assert (refused.status, "clscope record -o a-1 --launch 1" in refused.stderr) == (2, True)


def test_a_missing_launch_is_a_difference(planted, steps):
    record(planted, "short", [steps, 5])
    run = planted("diff", "short", "good")
    assert (run.status, run.stdout.splitlines()[0]) == (1, "launch 6, kernel 'advance': it is only in B")


CHANGES = '''
    import sys
    from prelude import *

    program = cl.Program(ctx, """
        typedef struct { char tag; float2 at; short ids[2]; } Item;
        typedef double real;
        kernel void floats(global float* a) {}
        kernel void nans(global float* a) {}
        kernel void zeros(global float* a) {}
        kernel void vectors(global int3* a) {}
        kernel void items(global Item* a) {}
        kernel void reals(global real* a) {}
        kernel void halves(global half* a) {}
        kernel void longs(global ulong* a) {}
        kernel void value(Item item) {}
        kernel void picture(read_only image2d_t a) {}
        kernel void size(global char* a) {}
        kernel void range(int n) {}
        kernel void alias(global int* a, global int* b) {}
        kernel void lanes(global float3* a, global float* all) {}
        kernel void arena(global float* a, global int* counts) {}
        kernel void stale(global int* a) { a[0] = 5; }
    """).build()
    b = sys.argv[1] == "b"
    item = np.dtype(dict(names=["pad", "y", "id"], formats=["u1", "f4", "i2"], offsets=[1, 12, 18], itemsize=24))
    items = np.zeros(3, item)
    items["pad"], items["y"][2], items["id"][2] = b, b / 4, -3 * b

    def launch(name, *arguments, size=1):
        arguments = [buffer(each) if isinstance(each, np.ndarray) else each for each in arguments]
        cl.Kernel(program, name)(queue, (size,), None, *arguments)

    launch("floats", np.float32([0, 1.5 + b, 0.1 + 4 * b, np.nan if b else 2]))
    launch("nans", np.uint32([0x7FC00000 + b, 0xFFC00000 if b else 0x7F800001]))
    launch("zeros", np.float32([-0.0 if b else 0.0]))
    launch("vectors", np.int32([[0, 0, 0, b], [0, 0, -b, 0]]))
    launch("items", items)
    launch("reals", np.float64([1 + b * 2**-52]))
    launch("halves", np.float16([0, 1 + b / 2]))
    launch("longs", np.uint64([2**64 - 1 if b else 0]))
    launch("value", items[2].tobytes())
    pixels = np.zeros((2, 3, 4), np.uint8)
    pixels[1, 2, 1] = 200 * b
    launch("picture", cl.image_from_array(ctx, pixels, 4))
    launch("size", np.zeros(4 + b, np.int8))
    launch("range", np.int32(1), size=1 + b)
    shared = buffer(np.zeros(1, np.int32))
    launch("alias", shared, shared if b else np.zeros(1, np.int32))
    shared = buffer(np.float32([0, 0, 0, b]))
    launch("lanes", shared, shared)
    block = cl.fsvm_empty(ctx, 4, np.int32)
    block[:] = [0, 0, 0, 7 + b]
    launch("arena", cl.SVM(block), cl.SVM(block[2:]))
    flags = cl.mem_flags.WRITE_ONLY | cl.mem_flags.COPY_HOST_PTR
    launch("stale", cl.Buffer(ctx, flags, hostbuf=np.int32([b, b])))
'''


@pytest.fixture(scope="module")
def changes(module_clscope):
    script = module_clscope.write("changes.py", CHANGES)
    for side in "ab":
        record(module_clscope, side, [sys.executable, script, side])
    return module_clscope


def diff_of(changes, kernel, *flags):
    return changes("diff", "a", "b", "--kernel", kernel, *flags)


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        (
            "floats",
            "a[1] is 1.5 in A and 2.5 in B (3 of 4 differ)\n  a[2] is 0.1 in A and 4.1 in B\n"
            "  a[3] is 2 in A and nan in B\n  largest error: inf, at a[3]",
        ),
        ("zeros", "a[0] is 0 in A and -0 in B"),
        ("vectors", "a[1].z is 0 in A and -1 in B (1 of 2 differ)\n  largest error: 1,"),
        ("items", "a[2].at.y is 0 in A and 0.25 in B (1 of 3 differ)\n  a[2].ids[1] is 0 in A and -3 in B"),
        ("reals", "a[0] is 1 in A and 1.0000000000000002 in B"),
        ("halves", "a[1] is 1 in A and 1.5 in B"),
        (
            "longs",
            "a[0] is 0 in A and 18446744073709551615 in B (1 of 1 differ)\n  largest error: 18446744073709551615",
        ),
        ("value", "item.at.y is 0 in A and 0.25 in B\n"),
        ("picture", "a[2,1].y is 0 in A and 200 in B (1 of 6 differ)"),
        ("size", "a is a buffer of 4 bytes in A and a buffer of 5 bytes in B"),
        ("range", "the global size is 1 in A and 2 in B"),
        ("alias", "b is a buffer of 4 bytes in A and the memory of a in B"),
        ("lanes", "all[3] is 0 in A and 1 in B"),
        ("arena", "counts[1] is 7 in A and 8 in B (1 of 2 differ)"),
        ("stale", "a[1] is 0 in A and 1 in B (1 of 2 differ)"),
    ],
)
def test_inputs_differ_in_their_declared_types(changes, kernel, expected):
    run = diff_of(changes, kernel)
    assert run.status == 1
    assert f"kernel '{kernel}', before the launch: {expected}" in run.stdout


def test_what_agrees(changes):
    assert diff_of(changes, "nans").status == 0
    kernels = ("zeros", "reals", "vectors", "floats")
    assert [diff_of(changes, kernel, "--ulp", 1).status for kernel in kernels] == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["diff", "a"], "two recordings"),
        (["diff", "a", "b", "--ulp", "x"], "--ulp"),
        (["diff", "a", "b", "--nope"], "--nope"),
        (["diff", "a", "b", "--kernel", "nope"], "no kernel that matches 'nope'"),
        (["diff", "a", "nowhere"], "nowhere"),
        (["diff", "a", "."], "recording.json"),
        (["replay", "a", "--fast", "--debug"], "choose one"),
        (["replay", "a", "--launch", "5-2"], "--launch"),
        (["replay", "a", "--platform", "abacus"], "Portable Computing Language"),
        (["record", "--", "true"], "-o"),
        (["record", "-o", "new"], "no program"),
    ],
)
def test_mistakes(changes, words, complaint):
    run = changes(*words)
    assert (run.status, complaint in run.stderr) == (2, True), run.stderr


def test_kernels_pair_in_order_when_other_launches_shift_their_numbers(clscope):
    script = """
        import os
        from prelude import *
        program = cl.Program(ctx, "kernel void library() {} kernel void mine(global int* a) { ++*a; }").build()
        values = buffer(np.zeros(1, np.int32))
        for _ in range(2):
            for _ in range(int(os.environ["PASSES"])):
                program.library(queue, (1,), None)
            program.mine(queue, (1,), None, values)
    """
    for folder, passes, flags in (("one", "1", ()), ("two", "2", ()), ("narrow", "2", ("--kernel", "m*"))):
        record(clscope, folder, script, *flags, env={"PASSES": passes})
    assert "the kernel is 'mine' in A and 'library' in B" in clscope("diff", "one", "two").stdout
    assert clscope("diff", "one", "narrow").stdout == "the recordings agree in 2 launches\n"
    assert clscope("diff", "one", "two", "--kernel", "mine").stdout == "the recordings agree in 2 launches\n"


def test_what_a_write_only_buffer_held_does_not_hide_a_wrong_output(clscope):
    script = """
        import os
        from prelude import *
        source = "kernel void k(global int* out) { out[0] = 1; out[1] = LAST; }"
        last = os.environ["LAST"]
        never_filled = np.full(2, 1000 * int(last), np.int32)
        out = cl.Buffer(ctx, cl.mem_flags.WRITE_ONLY | cl.mem_flags.USE_HOST_PTR, hostbuf=never_filled)
        cl.Program(ctx, source).build("-DLAST=" + last).k(queue, (1,), None, out)
    """
    for last in "23":
        record(clscope, last, script, env={"LAST": last})
    shown = clscope("diff", "2", "3").stdout
    assert "after the launch: out[1] is 2 in A and 3 in B (1 of 2 differ)" in shown
    assert "also: it was built with '-DLAST=2' in A and '-DLAST=3' in B" in shown


def test_threads_pair_within_a_tolerance(clscope):
    script = """
        import os, threading
        from prelude import *
        step, *starts = np.float32(os.environ["NUMBERS"].split())
        program = cl.Program(ctx, f"kernel void step(global float* a) {{ *a += {float(step)!r}f; }}").build()

        def work(start):
            values = buffer(np.float32([start]))
            for _ in range(3):
                program.step(queue, (1,), None, values)

        for start in starts:
            thread = threading.Thread(target=work, args=(start,))
            thread.start()
            thread.join()
    """
    for folder, numbers in (("a", "1 1 20 40"), ("close", "1.00001 40 1 20"), ("far", "1.00001 41 1 20")):
        record(clscope, folder, script, "--fast", env={"NUMBERS": numbers})
    assert clscope("diff", "a", "close", "--ulp", 200).stdout == "the recordings agree within 200 ULP in 9 launches\n"
    assert clscope("diff", "a", "far", "--ulp", 200).stdout.startswith("launch 7, kernel 'step', before the launch")
    trial = record(clscope, "trial", script, "--fast", "--inject", "a", env={"NUMBERS": "1 1 20 40"})
    assert "several threads" in trial.stderr
