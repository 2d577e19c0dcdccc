"""The debugger stops at each kind of finding, before the damage is done."""

import pytest
from debugging import Transcript, launching

from support import FINDINGS_STATUS

pytestmark = pytest.mark.parametrize("engine", ["interpreter", "jit"])


def test_out_of_bounds_in_a_loop(clscope, engine):
    script = launching("""
        kernel void k(global int *a) {
            int i = get_global_id(0), total = 0;
            for (int j = 0; j < 3; j++)
                total += a[i + j];  // read
        }""", "k", "k")  # fmt: skip
    said = Transcript(clscope, script, "c", "p j", "rs", "continue", flags=["--engine", engine])
    assert said["c"].startswith("out-of-bounds: read of a[8]")
    assert said.stops[0] == "Finding, k at @read, work-item (6,0,0)"
    assert said.value("p j") == "2"
    assert len(said.stops) == 2, "one bug stops the program once"
    assert (said.run.status, said.run.kinds) == (FINDINGS_STATUS, ["out-of-bounds"])
    assert said.output.count("error: out-of-bounds") == 1


def test_both_sides_of_a_race_in_a_group(clscope, engine):
    script = launching("""
        kernel void k(global int *a) {
            local int t[4];
            int l = get_local_id(0);
            t[l] = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            t[l] = a[get_global_id(0)] + 10;  // write
            if (l == 2)
                a[get_global_id(0)] = t[1];  // read
        }""")
    said = Transcript(clscope, script, "c", "other", "p t[1]", "item 2", "print t[1]", flags=["--engine", engine])
    assert said["c"].startswith("data-race:")
    assert said.places == ["@read 2", "@write 1", "@read 2"]
    assert (said.value("p t[1]"), said.value("print t[1]")) == ("0", "11")
    assert said.run.kinds == ["data-race"]


def test_a_race_between_groups(clscope, engine):
    script = launching("""
        kernel void k(global int *a) {
            int i = get_global_id(0);
            if (i == 1)
                a[3] = 100;  // early
            if (i == 6)
                a[3] = 200;  // late
        }""")
    said = Transcript(clscope, script, "c", "p a[3]", "other", "print a[3]", flags=["--engine", engine])
    assert said.places == ["@late 6", "@early 1"]
    assert (said.value("p a[3]"), said.value("print a[3]")) == ("100", "3")


def test_divergence_shows_who_waits_where(clscope, engine):
    script = launching("""
        kernel void k(global int *a) {
            int i = get_global_id(0);
            if (i == 7) return;
            if (i != 6) barrier(CLK_LOCAL_MEM_FENCE);  // most
            else barrier(CLK_LOCAL_MEM_FENCE);  // lone
        }""")
    said = Transcript(clscope, script, "c", "info items", "item 6", "p i", flags=["--engine", engine])
    assert said["c"].startswith("barrier-divergence:")
    assert [" ".join(line.split()) for line in said["info items"].splitlines()[1:]] == [
        "* 2 waiting at the barrier at @most: (4,0,0) to (5,0,0)",
        "1 waiting at the barrier at @lone: (6,0,0)",
        "1 finished: (7,0,0)",
    ]
    assert (said.places[1], said.value("p i")) == ("@lone 6", "6")


def test_findings_and_breakpoints_come_in_order_and_quit_reports_them(clscope, engine):
    script = launching("""
        kernel void k(global int *a) {
            int i = get_global_id(0), unset;
            if (i == 5 && unset) a[i] = 0;  // branch
            a[i] = 12 / (i - 2);  // divide
        }""")
    said = Transcript(clscope, script, "b @divide item 3", "c", "c", "c", "p unset", "quit", flags=["--engine", engine])
    assert said.places == ["@divide 2", "@divide 3", "@branch 5"]
    assert said.value("p unset") == "0 (unwritten)"
    assert (said.run.status, said.run.kinds) == (FINDINGS_STATUS, ["undefined-arithmetic", "uninitialized-value"])


def test_looking_ahead_does_not_hide_an_unwritten_buffer(clscope, engine):
    script = '''
        from prelude import cl, ctx, queue
        cl.Program(ctx, """kernel void k(global int *a) {
            int i = get_global_id(0);
            if (i == 1 && a[6]) a[0] = 0;  // early
            if (i == 6) a[i] = 1;
        }""").build().k(queue, (8,), (4,), cl.Buffer(ctx, cl.mem_flags.READ_WRITE, 32))
    '''
    said = Transcript(
        clscope, script, "item 6", "n", "n", "n", "item 0", flags=["--engine", engine, "--checks", "no-race"]
    )
    assert said.places[2].endswith(" 6")
    assert said.run.kinds == ["uninitialized-value"]


def test_a_finding_in_one_of_pyopencls_own_kernels(clscope, engine):
    script = """
        import pyopencl.array
        from prelude import cl, np, queue
        cl.array.empty(queue, 4, np.float32) + 1  # add
    """
    said = Transcript(clscope, script, "bt", flags=["--engine", engine])
    assert said.entry.startswith("uninitialized-value:")
    assert "at @add (host)" in said["bt"]
